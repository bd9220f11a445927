"""Every function of the numpy spelling, against NumPy. spelling_support.py says how to read a table."""

import importlib.util
import unittest

import numpy as np

from spelling_support import SpellingTest


class NumPyTest(SpellingTest):
    header = "import math\nimport numpy as np"


class Maps(NumPyTest):
    def test_promotion(self):
        self.check("""
            <x|h|i|i8|u8|u64|m|s|si> + <d|h|j|i16|u32|n|sd|2|0.3|True>
            <h|i8|m|si> <-|*|/> <z|u8|n|3|1.7>
            <2|0.3> <+|-|*|/|**> <p|j|abs(h)>
            u8 - 7, i8 * i8, -u8, x * 2j, j * 1j, x + [1, 2, 3, 4], [1, 2, 3, 4] * h
            h * np.float32(2), x * np.float64(2), x / np.sqrt(4), i8 + np.int16(300), np.float16(0.1) * 3
            np.add(2, 3), np.multiply(2, 0.5), np.sqrt(2), np.maximum(1, 2.5), np.exp([1, 2])
            x.astype(np.result_type(i16, h)), x.astype(np.promote_types(np.int8, np.uint8))
            ! x + w
            ! u8 + 300
            ! u8 + -1
        """)

    def test_arithmetic(self):
        self.check("""
            <i|x|h|m> <//|%> <j|-j|3|-3|0.7|0>
            7 // j, -7 % j, np.fmod(i, -j), np.mod(x, -p), np.divmod(i, j), np.ones(2) // 0.1, odd // 2
            <x|h|j> ** <0|1|2|3|4|5|-1|-2>
            p ** 0.5, p ** 1.3, p ** x, i ** j, np.power(10000, p), np.float32(2) ** j
            np.<negative|positive|abs|fabs|sign|square|rint|round>(<odd|i8|m>)
            np.floor(odd), np.ceil(odd), np.trunc(odd), np.reciprocal(j), np.reciprocal(x), np.gcd(i, j)
            np.round(d, 1), np.around(x * 100, -1), x.round(), np.round(i, 2)
        """)

    def test_functions(self):
        self.check("""
            np.<exp|exp2|expm1|log|log1p|log2|log10|sqrt|cbrt|tanh>(<p|odd|j|h>)
            np.<sin|cos|tan|sinh|cosh|arcsin|arccos|arctan|arcsinh|arctanh|radians|degrees>(p)
            np.arccosh(p + 1), np.sqrt(u8), np.sin(i16), np.exp(m), np.exp(z), np.vectorize(math.erf)(x)
            np.<arctan2|hypot|logaddexp|copysign|fmax|fmin|maximum|minimum>(<x, p|odd[:, None], odd|h, 0.1>)
            np.<isnan|isinf|isfinite|isposinf|isneginf|signbit|nan_to_num>(<odd|i>)
            np.nan_to_num(odd, nan=1, posinf=2, neginf=-3), np.isclose(x, x + p * 1e-2, atol=5e-3)
            z.real, z.imag, np.angle(z), np.conj(z), abs(z), x.real, x.imag
            np.add.reduce(x), np.maximum.reduce(x, 1), np.maximum.accumulate(x, 1), np.subtract.outer(v, rows)
        """)

    def test_bits_and_comparisons(self):
        self.check("""
            i & j, i | 3, 5 ^ i8, ~i, ~u8, ~m, m & n, m ^ True, i << j, u8 >> 4, 1 << j, np.left_shift(m, n)
            np.logical_and(i, m), np.logical_or(x, 0), np.logical_xor(m, n), np.logical_not(i)
            x < y, x <= 0.5, i > 0.5, 2 >= j, i == j, m != n, m < n, odd == odd, np.not_equal(odd, odd)
            np.full(2, 0.1, np.half) == 0.1, np.full(2, 0.1, np.single) == np.double(0.1)
            ! x & y
        """)

    def test_choices(self):
        self.check("""
            np.where(m, <x|h|i>, <y|j>), np.where(i, 1, 0.5)
            np.clip(<x|h|i8>, <0, 1|2, None|None, 1|3, 1|y, p>)
            x.clip(-0.3, 0.3), x.clip(min=0), np.clip(odd, -1, 1), np.select([x > 1, x > 0], [x, y], p)
        """)

    def test_casts(self):
        self.check("""
            (<x * 50|i8|m>).astype(<np.float16|'float64'|np.int32|'i1'|int|float|bool|h.dtype|np.dtype('int16')>)
            (p * 255).astype(np.uint8), i8.astype(np.uint8), i8.view(np.uint8), np.float16(x), np.int32(2.7)
            x if x.dtype == np.float32 and h.dtype != 'float32' and i.dtype in (np.int64, np.int32) else y
            x if np.issubdtype(x.dtype, np.floating) and not np.issubdtype(i.dtype, np.inexact) else y
            x if isinstance(x, np.ndarray) and isinstance(x.sum(), np.floating) and np.isscalar(2) else y
            x * x.itemsize * x.ndim * x.size * np.shape(x)[0], x.dtype.type(2), x if u8.dtype.kind == 'u' else y
            ~ np.finfo(h.dtype).eps, np.finfo(h.dtype).max, np.finfo(h.dtype).tiny, i + np.iinfo(np.int8).min
            x * si.item(), x[:si], x.reshape(np.prod(x.shape)), x * cols.tolist()[1][1], x * float(np.sqrt(2))
            ! np.int8(300)
            ? np.fft.fft(x)
            ? x.reshape(4, 3, order='F')
        """)

    def test_in_place(self):
        self.check("""
            a = x; a += 1; a *= d; a -= v; a /= 2; a **= 2; x
            a = i; a //= j; a %= 5; a <<= 2; a |= 1; i
            a = x.sum(); b = a; a += 1; a, b
            a = x[0, 0]; a += 1; a, x
            a = <s|x.sum()[...]|np.pad(s, 1)|np.array(2.0)|s + 1>; b = a; a += 1; b
            np.add(x, y, out=p); np.exp(x, y); np.sum(x, 0, out=v); np.clip(x, 0, 1, out=x); p, y, v, x
            np.divide(x, y, out=np.zeros_like(x), where=y > 0), np.add(h, h, dtype=np.float64)
            x.fill(2); y.sort(); np.fill_diagonal(sq, 0); np.copyto(p, v, where=m); x, y, sq, p
            ! i += 0.5; i
            ! i /= 2; i
            ! u8 += i8; u8
            ! v += x; v
        """)


class Shapes(NumPyTest):
    def test_making(self):
        self.check("""
            np.zeros((2, 3)), np.ones(2, np.int8), np.ones(()), np.empty((0, 2)), np.full((2, 4), v), np.full(2, 3)
            np.zeros_like(i), np.ones_like(x, dtype=bool), np.full_like(i, 2.7), np.full(2, 0.1, np.half)
            np.arange(<5|2, 9, 3|5, 0, -2|0, 1, 0.25|4.0|3, 1|si|0, 8, 2, np.float32>)
            np.linspace(-1, 2, <7|1|0|4, endpoint=False|5, dtype=int>), np.logspace(0, 2, 3)
            np.eye(3), np.eye(2, 4, 1, dtype=bool), np.identity(2), np.tri(3, k=-1), np.indices((2, 3))
            np.array(<2|0.1|[[1, 2], [3, 4]]|[1, 2.5]|[]|[True, 2]|[s, 2]|[x, y]|[[1], [2, 3]]|range(3)|v, ndmin=2>)
            np.<tril|triu>(<t|m|v>, <0|1|-1>)
            np.diag(v, -1), np.diag(x, 1), np.eye(4)[rows], np.triu_indices(3, 1), np.tril_indices(2)
            np.meshgrid(v, order, indexing=<'ij'|'xy'>)
        """)

    def test_views(self):
        self.check("""
            t.reshape(<-1|4, 6|(2, -1, 2)|5, -1|-1, -1|7>)
            t.ravel(), t.T.flatten(), np.reshape(x, (2, 6)), t.T, t.transpose(), t.transpose(2, 0, 1)
            np.transpose(t, (1, 0, 2)), t.swapaxes(0, -1), np.moveaxis(q, (0, 1), (3, 0))
            c.squeeze(<None|0|-1>)
            np.expand_dims(x, <0|-1|(0, 3)|3>)
            np.broadcast_to(c, <(3, 4)|(2, 3, 1)|(4, 4)|(3,)>)
            np.broadcast_arrays(c, v), np.atleast_1d(s), np.atleast_2d(v), np.atleast_3d(x)
            np.flip(t), np.flip(t, 1), np.fliplr(x), np.flipud(x), np.rot90(x), np.rot90(x, 2), np.rot90(x, -1)
            t.diagonal(1, 1, 2), np.diagonal(x, -1), [row * 2 for row in x], [item for item in v]
            np.<split|array_split>(q, <2|4|[1, 4]|[4, 9]>, axis=-1)
            np.hsplit(x, 2), np.vsplit(x, 3)
            np.lib.stride_tricks.sliding_window_view(x, <(2, 3)|2, axis=-1|5, 0>)
        """)

    def test_joins(self):
        self.check("""
            np.<concatenate|stack>([x, <y|h|i|c|none|v>], <0|-1|2>)
            np.concatenate([x, v], None), np.concatenate([[0], rows]), np.append(v, 1), np.concatenate(t)
            np.hstack([x, c]), np.hstack([v, s]), np.vstack([x, v]), np.dstack([x, y]), np.column_stack([v, v])
            np.tile(x, 2), np.tile(v, (2, 1, 2)), x.repeat(2), np.repeat(x, 3, 0), np.repeat(x, rows, axis=1)
            np.roll(t, 1), np.roll(t, -5, 2), np.roll(t, (1, 2), (0, 1)), np.roll(t, 1, (0, 1))
            np.pad(x, <1|(1, 2)|((0, 1), (2, 0))|9|-1>, <'constant'|'edge'|'reflect'|'symmetric'|'wrap'>)
            np.pad(x, 1, constant_values=-np.inf), np.pad(i, ((1, 0), (0, 2)), constant_values=(7, 8))
            np.diff(x), np.diff(i, 2, 0), np.diff(m), np.diff(rows, prepend=0)
        """)

    def test_subscripts(self):
        self.check("""
            t[<1|-1|2|-3|0, 1, 2|0, 1, 2, 3|..., 1|None|:, None, ..., None|()|1.5|0, 1, 2, ...>]
            x[:, <1:|:-1|::2|-9:9|3:1|::-1|::-3|2::-1|:0:-2|-9::-1|9:-9:-1|::0|si:>]
            t[<:, rows|:, back|..., cols|[1, 0]|:, order, back|[1], :, back|0, :, rows|rows|:, rows, back|:, []>]
            q[:, rows, :, rows], q[:, order[:, None], order], q[1, back, None, order], q[:, rows, ..., rows, :]
            q[:, 1, order], q[:, 1, :, order], q[si - 1, :, order], x[si, si], x[np.ix_(order, rows)], x[[[0], [1]]]
            x[x[:, 0].argmax()], x[np.arange(3), x.argmax(1)], x[range(3), [0, 1, 3]], x[u8 % 3]
            x[m], x[keep], t[:, keep], t[:, m], x[keep, 1:], x[keep, [0, 3]], i[i > 0]
            x[x > 0].sum(), np.mean(x[x > 0]), np.sum(np.log(x[x > 0]) * y[x > 0])
            np.nonzero(i), np.where(m), np.argwhere(m), np.flatnonzero(m)
            ! x[order, rows[:3] + 2]
            ! x[m.T]
        """)

    def test_assignments(self):
        self.check("""
            x[<0|-1, 2|:, 1:3|:, ::2|::-1, ::-3|...|2:1|si|order|:, back|m|keep|order, back>] = <0.1|sd>; x
            x[<1|::-2|0, ::-1|[2, 0]|keep|:, :2|:, 1>] = <v|[1, 2, 3, 4]>; x
            i[0] = 2.7; i[1] = x[1] * 9; h[order] = x; m[0] = 2; i, h, m
            x[:, :2] += y[:, 2:]; x[1, 1] -= 1; x[rows] += 1; x[1:] += x[:-1]; y[rows] = sq; x, y
            x[x > 0] = 0; y[y < 0] *= 2; p[y > 1] = np.exp(y[y > 1]); t[:, x < -1] = 5; x, y, p, t
            x[m] = np.arange(m.sum()); t[0, :, rows[:2]] = p[:, :2].T; x, t
            np.add.at(x, rows, sq); np.maximum.at(y, (rows, rows), v); np.put_along_axis(p, cols, 7, 1); x, y, p
            s[s > 0] = 2; sd[sd < 0] += 1; x[si > 0] = v; s, sd, x, y[True], y[:, False]
            a = np.zeros((300, 4)); [a[k].fill(k) for k in <range(300)|range(299, 0, -1)|[5, 9, 7, 6, 0, 299]>]; a
            a = np.zeros(20); a[3:9] = 1; a[12:15] = 2; a[7:13] = 3; a[:2] = 4; a[4:5] = 5; b = a * 1; a[1:] = 6; a, b
            ! x[0] = y; x
            ! u8[0] = 300; u8
            ! a = x.sum(); a[...] = 1; a
        """)

    def test_aliases(self):
        self.check("""
            a = x<[1]|.T|.reshape(2, 6)|[::-1, 1::2]|[None]|.ravel()|.T[1:][0]|[0, 0, ...]|.view()>; a += 1; x, a
            a = <x.T|np.flip(x)|np.broadcast_to(x, (2, 3, 4))|x.diagonal()|np.asarray(x)|np.array(x)>; x *= 2; a
            a = x<.copy()|.T.reshape(-1)|.flatten()|[order]|.astype(x.dtype)|[:, ::2].ravel()>; a += 1; x, a
            a = x<[1:].reshape(-1)|[:, ::2].reshape(-1)|[::-1, ::-1].reshape(-1)|[x.argmax() % 3]>; a += 1; x, a
            a, b = np.split(x, 2, 1); a += b; b[0][1] = 7; x
            ! a = np.broadcast_to(v, (2, 4)); a += 1; v
            ! x.diagonal()[0] = 1; x
        """)

    def test_gathers(self):
        self.check("""
            np.take(x, cols, 1), x.take(back), np.take(x, i, 0, mode='wrap'), np.take(v, i, mode='clip'), v.take(1)
            np.take_along_axis(x, cols, 1), np.take_along_axis(x, -cols[:1], axis=-1), np.take_along_axis(x, rows, None)
            np.bincount(rows), np.bincount(rows, v, 5), np.isin(i, [1, 2]), np.searchsorted(np.sort(odd), odd, 'right')
            ! np.take(v, 4)
            ! np.take_along_axis(x, rows, 1)
        """)


class Folds(NumPyTest):
    def test_reductions(self):
        self.check("""
            np.<sum|mean|prod|max|amin|var|std|median|ptp|any>(t, axis=<1|-1, keepdims=True|(0, 2)|3|(1, 1)>)
            <h|i8|u8|m|s|none|odd>.<sum|mean|prod|max|argmin|all|var>()
            x.sum(()), none.sum(0), x.sum(dtype=np.float64), h.mean(1, np.float32), i8.sum(1, np.int8), z.std()
            x.var(ddof=1), x.std(0, ddof=1), np.sum(x, where=m), x.max(1, initial=0.5), none.max(0, initial=1)
            np.<nansum|nanmean|nanmax|nanmin|median>(odd[[0, 2, 3, 7]])
            ties.argmax(1), t.argmax(), np.argmin(t, 0, keepdims=True), m.argmax(1), np.count_nonzero(i, axis=0)
            np.average(x), np.average(x, 1, v + 3), np.average(i, weights=p), np.trace(x), np.sum([x, y], axis=0)
            np.linalg.norm(<x|i|v>, <None|1|np.inf|'fro'>, axis=<None|-1>)
            x if np.array_equal(i, i) and not np.allclose(i, -i) else y
        """)

    def test_scans_and_sorts(self):
        self.check("""
            np.<cumsum|cumprod>(<t|u8|m|s>, <None|-1>)
            np.<sort|argsort>(<t|ties|odd|m>, <0|-1|None>, kind='stable')
            np.argsort(-x)[:, :2], x.argsort(0), np.sort(x)[:, ::-1]
            np.quantile(d, 0.3), np.percentile(i, 90, axis=1), np.unique(i), np.unique(rows, return_counts=True)
        """)

    def test_products(self):
        self.check("""
            <v|x|t|h|i8|m|s|none> @ <v|w|h.T|i8.T|m.T|x>
            np.<dot|inner>(<s|v|t>, <2.0|v|sq|t.swapaxes(1, 2)>)
            np.outer(x, v), np.vdot(z, z), np.kron(x, v), np.tensordot(t, w, 1), np.tensordot(t, x, ([2, 1], [1, 0]))
            np.einsum(<'ij,jk->ik'|'ij,jk'|'ij,kl->'|'...j,jk->k...'|'...j,jk->k'|'ij,ik'>, <x|i>, w)
            np.einsum(<'ii'|'ii->i'|'ij->ji'|'ij->j'|'Ba'|'i'>, sq)
            np.einsum('bhqd,bgkd->bhgqk', q, kv, optimize=True), np.einsum('bij,jk,i->bk', t, w, c[:, 0])
        """)


@unittest.skipUnless(np.lib.NumpyVersion(np.__version__) >= "2.3.0", "needs NumPy 2.3")
class SinceNumPy2(NumPyTest):
    def test_views_and_copies(self):
        self.check("""
            a = x[<si|order[0]|np.array(1), 1:>]; a += 1; x
            a = <x|z>.conj(); a += 1; x, z
            np.fill_diagonal(x, [1, 2]); x
        """)

    def test_those_that_set_the_result(self):
        self.check("""
            np.select([m, n], [<x|h|i8>, <1|1.5>], 0)
            np.less(x, y, dtype=bool), np.<divide|add>(i, j, dtype=np.<int64|float32>)
            odd ** -0.5
            ? np.multiply.at(rows, order, 1.5); rows
            ! np.<sqrt(i, dtype=np.int64)|sum(v, where=m)|concatenate([x, y], dtype=np.int32)|select([i], [x])>
        """)

    def test_rules_and_names(self):
        self.check("""
            u8 < 300, u8 > -1, u8 == 300, -200 < i8, i < u64, u64 == i, u64 <= i, i8 / 300
            np.where(m, <h|i8>, <0|0.1>), np.clip(u8, -1, 300), np.clip(h, -0.3, 0.3), np.clip(i, min=0.5)
            np.where(c > 0, v, -np.inf)
            np.floor(i), np.ceil(m), m ** 2, m // n, np.var(x, correction=1), np.argsort(ties, stable=True)
            np.percentile(x, 25), np.quantile(h, 0.5, 0), np.unique(j, return_inverse=True)
            t.mT, np.concat([x, y]), np.permute_dims(x, (1, 0)), np.unstack(x), np.pow(p, 2), np.atan2(x, y)
            np.linalg.vector_norm(t, axis=(0, 1)), np.linalg.matrix_norm(t), np.astype(x, np.bool)
        """)


@unittest.skipUnless(importlib.util.find_spec("ml_dtypes"), "needs ml_dtypes")
class WithBFloat16(NumPyTest):
    header = "import numpy as np\nfrom ml_dtypes import bfloat16 as brain, finfo"

    def test_promotion(self):
        self.check("""
            a = x.astype(brain); np.zeros((a * <a|2|0.5|h|i8|i16|j|x>).itemsize), a * 0.3
            a = x.astype(brain); [np.zeros(r.itemsize) for r in (a @ a.T, a.sum(), np.where(m, a, 0.5), np.exp(a))]
            np.double(brain(0.1)), np.double(finfo(brain).eps)
        """)
