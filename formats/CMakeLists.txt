find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)

add_library(anyn_formats STATIC
  array.c blame.c file.c loader.c mapping.c reading.c shape.c source.c tiles.c
  checkpoint.c json_scan.c npy.c npy_header.c npz.c raw.c safetensors.c zip.c zip_member.c
  image/image.c image/jpeg.c image/netpbm.c image/png.c image/png_writer.c
  image/libtiff.c image/orientation.c image/tiff.c image/tiff_colour.c image/tiff_deflate.c
  image/tiff_samples.c
  table/arrays.c table/cells.c table/columns.c table/dialect.c table/field.c table/layout.c
  table/rows.c table/table.c table/text.c)
target_link_libraries(anyn_formats
  PUBLIC anyn_internal
  PRIVATE JPEG::JPEG PNG::PNG ZLIB::ZLIB ${CSV_LIBRARY} ${MINIZIP_LIBRARY})

# libtiff is loaded on first use, by the name that linking it would have recorded.
list(GET TIFF_LIBRARIES 0 libtiff)
file(REAL_PATH ${libtiff} libtiff)
string(REGEX MATCH "libtiff\\.so\\.[0-9]+" libtiff ${libtiff})
set(ANYN_LIBTIFF_FILE ${libtiff} PARENT_SCOPE)
set_source_files_properties(image/libtiff.c PROPERTIES COMPILE_DEFINITIONS LIBTIFF_FILE="${libtiff}")
target_include_directories(anyn_formats SYSTEM PRIVATE ${TIFF_INCLUDE_DIRS})
