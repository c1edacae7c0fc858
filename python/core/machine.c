/* The devices, and launch geometry for them. */
#include "python/core/functions.h"

static PyObject *findings_object(const anyn_verdict *verdict)
{
    PyObject *findings = PyTuple_New(verdict->count);
    for (uint32_t i = 0; findings && i < verdict->count; i++) {
        const anyn_finding *found = &verdict->findings[i];
        PyObject *finding = Py_BuildValue("sss", found->code, found->is_error ? "error" : "warning",
                                          found->message);
        if (!finding || PyTuple_SetItem(findings, i, finding) != 0)
            Py_CLEAR(findings);
    }
    return findings;
}

#define TRIPLE(xyz) as_u64, &(xyz)[0], as_u64, &(xyz)[1], as_u64, &(xyz)[2]

int as_launch(PyObject *fields, void *described)
{
    anyn_launch *launch = described;
    *launch = (anyn_launch){0};
    return PyArg_ParseTuple(fields, "O&(O&O&O&)(O&O&O&)ppO&O&", as_u64, &launch->count,
                            TRIPLE(launch->grid), TRIPLE(launch->block), &launch->grid_stride,
                            &launch->reduces, as_u32, &launch->index_bits, as_u32, &launch->arch);
}

PyObject *py_launch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call call = {0};
    anyn_launch launch = {0};
    anyn_verdict verdict = {0};
    int plans;
    if (!PyArg_ParseTuple(arguments, "pO&O&", &plans, as_launch, &launch, as_device,
                          &call.options.device))
        return NULL;
    anyn_status status = call_begin(&call, NULL, 0);
    if (status == ANYN_OK)
        status = plans ? anyn_launch_plan(&launch, &verdict, &call.options)
                       : anyn_launch_check(&launch, &verdict, &call.options);
    if (!call_end(&call, status))
        return NULL;
    /* clang-format off */
    return Py_BuildValue("{sN sN sN sN ss sN}",
        "ok", PyBool_FromLong(verdict.ok),
        "grid", tuple_of(launch.grid, 3, false),
        "block", tuple_of(launch.block, 3, false),
        "grid_stride", PyBool_FromLong(launch.grid_stride),
        "limits", verdict.limits,
        "findings", findings_object(&verdict));
    /* clang-format on */
}

PyObject *py_cpu(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    anyn_cpu_info cpu = {0};
    if (!call_end(&(struct call){0}, anyn_cpu_describe(&cpu)))
        return NULL;
    return Py_BuildValue("{ss si}", "instruction_set", cpu.instruction_set, "threads", cpu.threads);
}

PyObject *py_gpu_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    struct call call = {0};
    int count = 0;
    anyn_status status = call_begin(&call, NULL, 0);
    if (status == ANYN_OK)
        status = anyn_gpu_count(&count);
    return call_end(&call, status) ? PyLong_FromLong(count) : NULL;
}

PyObject *py_gpu(PyObject *Py_UNUSED(module), PyObject *name)
{
    int32_t device = ANYN_GPU(0);
    anyn_gpu_info gpu = {0};
    if (!as_device(name, &device) || !call_end(&(struct call){0}, anyn_gpu_describe(device, &gpu)))
        return NULL;
    /* clang-format off */
    return Py_BuildValue("{ss sK s(ii) s(ii) si si si si s(iii) s(iii) si si si si si}",
        "name", gpu.name,
        "memory_bytes", gpu.memory_bytes,
        "capability", gpu.major, gpu.minor,
        "driver_version", gpu.driver_version / 1000, gpu.driver_version % 1000 / 10,
        "multiprocessors", gpu.multiprocessors,
        "warp_size", gpu.warp_size,
        "l2_bytes", gpu.l2_bytes,
        "max_threads_per_block", gpu.max_threads_per_block,
        "max_block", gpu.max_block[0], gpu.max_block[1], gpu.max_block[2],
        "max_grid", gpu.max_grid[0], gpu.max_grid[1], gpu.max_grid[2],
        "shared_bytes_per_block", gpu.shared_bytes_per_block,
        "threads_per_multiprocessor", gpu.threads_per_multiprocessor,
        "blocks_per_multiprocessor", gpu.blocks_per_multiprocessor,
        "shared_bytes_per_multiprocessor", gpu.shared_bytes_per_multiprocessor,
        "registers_per_multiprocessor", gpu.registers_per_multiprocessor);
    /* clang-format on */
}

PyObject *py_warm_up(PyObject *Py_UNUSED(module), PyObject *name)
{
    struct call call = {0};
    int32_t device = ANYN_CPU;
    if (!as_device(name, &device))
        return NULL;
    anyn_status status = call_begin(&call, NULL, 0);
    return call_end_with_none(&call, status == ANYN_OK ? anyn_warm_up(device) : status);
}
