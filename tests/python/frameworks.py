"""Real PyTorch, CuPy and JAX arrays on a GPU. It needs only unittest, and skips what is absent."""

import importlib
import importlib.util
import math
import os
import sys
import unittest

import anyn

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
NO_GPU = anyn.devices().why_no_gpu
SKIPPED = 77  # as ctest is told
BUSY_CYCLES = 100_000_000  # long enough that work out of order would come first


def optional(module):
    return not NO_GPU and importlib.util.find_spec(module) and importlib.import_module(module)


np, torch, cupy, jax = map(optional, ("numpy", "torch", "cupy", "jax"))


class Framework:
    """What every library must do. `to_gpu` and `to_host` convert from and to NumPy."""

    def assert_result(self, got, like, expected):
        self.assertIs(type(got), type(like))
        self.assertEqual(got.device, like.device)
        np.testing.assert_array_equal(self.to_host(got), expected, strict=True)

    def test_same_bits_as_numpy_arrays(self):
        host = np.random.default_rng(1).standard_normal((301, 77), np.float32)
        x = self.to_gpu(host)
        for ours, theirs in (x, host), (x.T, host.T), (x[3::2, 1:], host[3::2, 1:]):
            self.assertEqual(vars(anyn.stats(ours)), vars(anyn.stats(theirs)) | {"device": "gpu:0"})
            self.assertEqual(anyn.count_unequal(ours, theirs), 0)
        self.assertEqual(anyn.sum(x, device="cpu"), math.fsum(host.flat))

    def test_results_along_axes(self):
        host = np.random.default_rng(2).standard_normal((301, 77), np.float32)
        x = self.to_gpu(host)
        for function in anyn.max, anyn.argmin, anyn.sum, anyn.std:
            for axis in 0, 1:
                self.assert_result(function(x, axis), x, function(host, axis))
                self.assert_result(function(x, axis, device="cpu"), x, function(host, axis))

    def test_other_results(self):
        host = np.arange(1000, dtype=np.int32)
        x = self.to_gpu(host)
        self.assert_result(anyn.is_prime(x), x, anyn.is_prime(host))
        self.assert_result(anyn.primes(10, like=x), x, np.array([2, 3, 5, 7]))
        floats = self.to_gpu(host.astype("f4"))
        self.assert_result(anyn.axpy(2, floats, floats), x, 3 * host.astype("f4"))
        self.assert_result(anyn.add(floats, floats), x, 2 * host.astype("f4"))

    def test_find(self):
        host = np.random.default_rng(3).integers(0, 256, (150, 201, 3), np.uint8)
        x = self.to_gpu(host)
        for ours, theirs in (x, host), (x[::2, :, 1], host[::2, :, 1]):
            sample, copy = ours[20:41, 7:40], theirs[20:41, 7:40]
            for metric in "ssd", "sad", "equal", "ncc":
                matches = anyn.find(sample, ours, metric, top=3)
                self.assertEqual((matches[0].x, matches[0].y, matches.device), (7, 20, "gpu:0"))
                self.assertEqual(matches, anyn.find(copy, theirs, metric, top=3, device="cpu"))
                expected = anyn.find_map(copy, theirs, metric, device="cpu")
                self.assert_result(anyn.find_map(copy, ours, metric), x, expected)

    def test_running_figures(self):
        host = np.random.default_rng(4).standard_normal((301, 77), np.float32)
        x = self.to_gpu(host)
        whole = np.concatenate([host, host.T], axis=None)
        stats = anyn.RunningStats().add(host).add(x.T).result()
        self.assertEqual(vars(stats), vars(anyn.stats(whole)) | {"device": "cpu and gpu:0"})
        report = anyn.RunningComparison().add(host, host).add(x.T, abs(x).T).result()
        self.assertEqual(report.max_abs.index, host.size + host.T.argmin())

    def test_histogram(self):
        host = np.arange(1000, dtype=np.int32)
        x = self.to_gpu(host)
        for got, expected in zip(anyn.histogram(x, 7), np.histogram(host, 7), strict=True):
            self.assert_result(got, x, expected)


class Streamed(Framework):
    """What a library with streams must do. `capture` gives some work's result, and its replay."""

    def test_queued_figures(self):
        for dtype in "f4", "i2":
            host = np.random.default_rng(3).normal(0, 99, 70001).astype(dtype)
            x = self.to_gpu(host)
            for name in "min", "max", "argmin", "argmax", "sum", "mean", "var", "std":
                got = getattr(anyn.queued, name)(x)
                self.assertEqual((type(got), got.shape, got.device), (type(x), (), x.device))
                self.assertEqual(got.item(), getattr(anyn, name)(host))
            self.assertEqual(anyn.queued.var(x, ddof=1).item(), anyn.var(host, ddof=1))
            self.assertEqual(anyn.queued.count_unequal(x, abs(x)).item(), np.sum(host < 0))
            self.assertEqual(
                anyn.queued.count_mismatches(x, -x, atol=9).item(), np.sum(abs(host) > 4.5)
            )

    def test_queued_refusals(self):
        x = self.to_gpu(np.ones((3, 4), "i8"))
        self.assertRaisesRegex(OverflowError, "overflow", anyn.queued.sum, x)
        self.assertRaisesRegex(ValueError, "too few", anyn.queued.max, x[:0])
        self.assertRaisesRegex(ValueError, "contiguous", anyn.queued.max, x.T)

    def test_a_graph_replays_queued_calls(self):
        x, y = self.to_gpu(np.zeros(1000, "f4")), self.to_gpu(np.zeros(1000, "f4"))

        def work():
            anyn.queued.axpy(2, anyn.queued.iota(x, 1), y, out=y)
            return anyn.queued.sum(anyn.queued.add(y, anyn.queued.fill(x, 1)))

        total, replay = self.capture(work)
        for times in 1, 2, 3:
            replay()
            self.assertEqual(total.item(), times * 1000 * 1001 + 1000)


@unittest.skipUnless(torch, "needs PyTorch and a GPU")
class Torch(Streamed, unittest.TestCase):
    def to_gpu(self, host):
        return torch.from_numpy(host).cuda()

    def to_host(self, x):
        return x.cpu().numpy()

    def capture(self, work):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            return work(), graph.replay

    def test_types(self):
        for dtype in torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.half, torch.int8:
            for device in "cpu", "cuda":
                x = torch.tensor([[1.0, -3], [2, 8]]).to(dtype).to(device)
                self.assertEqual((anyn.sum(x), anyn.min(x)), (8, -3))
                self.assertEqual(anyn.max(x, 1).dtype, dtype)
                self.assertEqual(anyn.max(x, 1).cpu().float().tolist(), [1, 8])
        self.assertEqual(anyn.sum(torch.ones(5, dtype=torch.bool).cuda()), 5)
        self.assertEqual(anyn.sum(torch.ones(0, 3).cuda()), 0)
        self.assertEqual(anyn.sum(torch.ones(5).pin_memory()), 5)

    def test_autograd(self):
        x = torch.nn.Parameter(torch.ones(4, device="cuda"))
        loss = (x * x).sum()
        self.assertEqual((anyn.sum(x), anyn.max(loss)), (4, 4))
        self.assertRaisesRegex(ValueError, "requires grad", anyn.fill, x, 2)
        with torch.no_grad():
            anyn.fill(x, 2)
        self.assertRaisesRegex(RuntimeError, "modified by an inplace", loss.backward)

    def test_tensors_that_are_not_what_their_memory_holds(self):
        z = torch.tensor([1 + 2j])
        self.assertEqual(anyn.sum(z.conj().imag), -2)
        anyn.assert_close(z.conj(), torch.tensor([1 - 2j]))
        self.assertRaisesRegex(TypeError, "sparse", anyn.sum, torch.eye(2).to_sparse())
        self.assertRaisesRegex(TypeError, "meta", anyn.sum, torch.ones(2, device="meta"))
        masked = torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False]))
        self.assertRaisesRegex(TypeError, "masked", anyn.sum, masked)

    def test_still_being_written_on_a_side_stream(self):
        x = torch.zeros(1 << 20, device="cuda")
        anyn.sum(x), x.fill_(0), torch.cuda._sleep(1)  # loading a kernel would synchronise
        torch.cuda.synchronize()
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(BUSY_CYCLES)
            x.fill_(1)
            self.assertFalse(stream.query())
            self.assertEqual(anyn.sum(x), 1 << 20)

    def test_an_output_is_complete_for_every_stream(self):
        writer, reader = torch.cuda.Stream(), torch.cuda.Stream()
        for count in 97, 500_000, 5_000_000:
            x = torch.zeros(count, device="cuda")
            torch.cuda.synchronize()
            for value in range(1, 30):
                with torch.cuda.stream(writer):
                    anyn.fill(x, value)
                with torch.cuda.stream(reader):
                    self.assertEqual(anyn.min(x), value)

    def test_results_along_axes_are_queued_on_each_stream(self):
        """The columns cancel, so that both kernels need the scratch memory that streams share."""
        half = torch.randn(1 << 18, 4, device="cuda") * 2 ** torch.randint(99, (1 << 18, 4)).cuda()
        tables = [torch.cat([half, -half, torch.full((1, 4), k, device="cuda")]) for k in range(4)]
        anyn.sum(tables[0], 0), torch.cuda._sleep(1)
        torch.cuda.synchronize()
        sums = []
        for table in tables:
            with torch.cuda.stream(stream := torch.cuda.Stream()):
                torch.cuda._sleep(BUSY_CYCLES)
                sums.append(anyn.sum(table, 0))
                self.assertFalse(stream.query())
        torch.cuda.synchronize()
        self.assertEqual([each.tolist() for each in sums], [[k] * 4 for k in range(4)])

    @unittest.skipUnless(cupy, "needs CuPy")
    def test_two_libraries_on_two_streams(self):
        x, y = torch.zeros(1000, device="cuda"), cupy.ones(1000, "f4")
        anyn.count_unequal(y, x), x.fill_(0), torch.cuda._sleep(1)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(BUSY_CYCLES)
            x.fill_(1)
            self.assertEqual(anyn.count_unequal(y, x), 0)

    def test_assert_close_agrees_with_torch(self):
        def passes(check, *pair):
            try:
                return check(*pair) is None
            except AssertionError:
                return False

        for dtype in torch.cfloat, torch.cdouble:
            b = torch.linspace(1e3, 2e3, 9999, dtype=torch.double).to(dtype).cuda()
            for a in b + 1e-5j, b + 1e-3j, b + 1.2e-3 + 1.2e-3j, b + 1j, b / 0:
                theirs = passes(torch.testing.assert_close, a, b)
                self.assertEqual(passes(anyn.assert_close, a, b), theirs)
        for dtype in torch.half, torch.bfloat16, torch.float, torch.double:
            b = torch.linspace(-3, 3, 99, dtype=torch.double).to(dtype).cuda()
            for a in b * 1.1, b * 1.004, b + 1e-4, b + 4e-6, b + 1e-8, b.cpu(), b.float(), b / 0:
                theirs = passes(torch.testing.assert_close, a, b)
                self.assertEqual(passes(anyn.assert_close, a, b), theirs)

    def test_complex_reports_are_the_same_on_each_device(self):
        def message(a, b):
            with self.assertRaises(AssertionError) as raised:
                anyn.assert_close(a, b, rtol=0.5, atol=1, check_device=False)
            return str(raised.exception).replace("gpu:0", "cpu")

        for dtype in torch.cfloat, torch.cdouble:
            a, b = torch.randn(2, 1500, 1500, dtype=dtype, generator=torch.manual_seed(1))
            self.assertEqual(message(a.cuda(), b.cuda()), message(a, b))
            self.assertEqual(message(a.cuda().T, b), message(a.T, b))

    def test_a_queued_call_does_not_wait(self):
        x = torch.zeros(1 << 20, device="cuda")
        self.assertRaisesRegex(ValueError, "one GPU", anyn.queued.fill, x.cpu(), 1)
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            for cycles in 1, BUSY_CYCLES:  # loading kernels and allocating would synchronise
                torch.cuda.synchronize()
                torch.cuda._sleep(cycles)
                total = anyn.queued.sum(x.add_(1))
            self.assertFalse(stream.query())
            self.assertEqual(total.item(), 2 << 20)

    def test_rows_past_32_bits(self):
        if torch.cuda.mem_get_info()[0] < 7 << 30:
            self.skipTest("needs 6 GiB")
        ones = torch.ones(3, 2**31, dtype=torch.uint8, device="cuda")
        self.assertEqual(anyn.sum(ones, axis=1).tolist(), [2**31] * 3)
        self.assertEqual(anyn.mean(torch.ones(20_000_000, 2, device="cuda"), 0).tolist(), [1, 1])

    def test_tensors_are_given_back(self):
        before = torch.cuda.memory_allocated()
        x = torch.ones(1000, device="cuda")
        anyn.sum(x), anyn.compare(x, x), anyn.add(x, x)
        del x
        self.assertLessEqual(torch.cuda.memory_allocated(), before)


@unittest.skipUnless(cupy, "needs CuPy and a GPU")
class CuPy(Streamed, unittest.TestCase):
    def to_gpu(self, host):
        return cupy.asarray(host)

    def to_host(self, x):
        return x.get()

    def capture(self, work):
        cupy.cuda.Device().synchronize()
        self.enterContext(cupy.cuda.using_allocator(cupy.cuda.MemoryPool().malloc))
        stream = self.enterContext(cupy.cuda.Stream(non_blocking=True))
        stream.begin_capture()
        result = work()
        return result, stream.end_capture().launch

    def test_sweep(self):
        first = "blockIdx.x * blockDim.x + threadIdx.x"
        loop = f"for (int i = {first}; i < n; i += gridDim.x * blockDim.x)"
        kernel = cupy.RawKernel(
            f'extern "C" __global__ void k(int *x, int n) {{ {loop} x[i] = i; }}', "k"
        )
        x = cupy.zeros(1 << 24, "i4")

        def launch(blocks, threads):
            return threads <= 256 and kernel((blocks,), (threads,), (x, np.int32(x.size)))

        found = anyn.sweep(launch, x.size, grid=8, block=64, grid_stride=True)
        self.assertEqual({each.threads for each in found.timings}, {32, 64, 128, 256})
        self.assertEqual([each.blocks for each in found.timings if each.given], [8])
        self.assertIn("given", repr(found))
        self.assertRaises(ZeroDivisionError, anyn.sweep, lambda *_: 1 / 0, 1000)

    def test_negative_strides(self):
        x = cupy.asarray(np.array([5, 9, 9, 1], "f4"))
        self.assertEqual((anyn.argmin(x[::-1]), anyn.argmax(x[::-1])), (0, 1))

    def test_still_being_written_on_a_side_stream(self):
        late = f"for (long long t = clock64(); clock64() - t < {BUSY_CYCLES};); *x = 7;"
        kernel = cupy.RawKernel(f'extern "C" __global__ void late(int *x) {{ {late} }}', "late")
        x = cupy.zeros(1, "i4")
        self.assertEqual(anyn.max(x), 0)
        with cupy.cuda.Stream(non_blocking=True) as stream:
            kernel((1,), (1,), (x,))
            self.assertFalse(stream.done)
            self.assertEqual(anyn.max(x), 7)
            x.fill(0), kernel((1,), (1,), (x,))
            self.assertEqual(anyn.max(x[None], 0).tolist(), [7])
            x.fill(0), kernel((1,), (1,), (x,))
            self.assertEqual(anyn.histogram(x, 2, (0, 8))[0].tolist(), [0, 1])


@unittest.skipUnless(jax, "needs JAX and a GPU")
class Jax(Framework, unittest.TestCase):
    def to_gpu(self, host):
        return jax.device_put(host)

    def to_host(self, x):
        return np.asarray(x)

    def test_bf16_and_immutability(self):
        x = self.to_gpu(np.array([1.5, 2], jax.numpy.bfloat16))
        self.assertEqual(anyn.sum(x), 3.5)
        self.assertRaisesRegex(ValueError, "read-only", anyn.fill, x, 0)

    def test_still_being_computed(self):
        count = jax.jit(lambda x: jax.lax.fori_loop(0, 200, lambda _, y: y + 1, x))
        self.assertEqual(anyn.min(count(self.to_gpu(np.zeros(1 << 24, "f4")))), 200)


if __name__ == "__main__":
    if not (torch or cupy or jax):
        print("SKIPPED:", NO_GPU or "none of PyTorch, CuPy and JAX is installed")
        sys.exit(1 if NO_GPU and os.environ.get("ANYN_REQUIRE_GPU") == "1" else SKIPPED)
    unittest.main()
