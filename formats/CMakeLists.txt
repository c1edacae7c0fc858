add_library(anyn_formats STATIC
  array.c blame.c file.c libjson.c libz.c loader.c mapping.c reading.c shape.c source.c tiles.c
  checkpoint.c json_text.c npy.c npy_header.c npz.c raw.c safetensors.c zip.c zip_member.c
  image/image.c image/jpeg.c image/libpng.c image/netpbm.c image/png.c image/png_writer.c
  image/libtiff.c image/orientation.c image/tiff.c image/tiff_colour.c image/tiff_deflate.c
  image/tiff_samples.c
  table/arrays.c table/cells.c table/columns.c table/comments.c table/dialect.c table/field.c
  table/layout.c table/rows.c table/table.c table/text.c)
target_link_libraries(anyn_formats PUBLIC anyn_internal)

anyn_load_library(anyn_formats csv csv.h)
anyn_load_library(anyn_formats jpeg jpeglib.h)
anyn_load_library(anyn_formats json-c json-c/json.h)
anyn_load_library(anyn_formats minizip minizip/unzip.h)
anyn_load_library(anyn_formats png png.h)
anyn_load_library(anyn_formats tiff tiffio.h)
anyn_load_library(anyn_formats z zlib.h)
