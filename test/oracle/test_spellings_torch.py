"""Every function of the torch spelling, against PyTorch. spelling_support.py says how to read a table."""

from definition_support import needs_torch
from spelling_support import SpellingTest


@needs_torch
class TorchTest(SpellingTest):
    header = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F"


class Maps(TorchTest):
    def test_promotion(self):
        self.check("""
            <x|h|bf|i|i8|u8|m|s|si|sd> + <d|h|j|u8|n|sd|si|2|0.3|True>
            <h|i8|m|si> <-|*|/> <bf|j|sd|3|1.7>
            <2|0.3> <+|-|*|/|**> <p|j|bf.abs()>
            u8 + 300, u8 - 7, i8 * i8, -u8
            z * x, z + 1j, z / d, x * 2j, abs(z), z.conj() * z
            x / np.sqrt(4), h * np.float64(0.5), np.float32(2) * h, j * np.int64(3)
            torch.add(2, 3), torch.mul(2, 0.5), torch.mul(2, x)
            x.to(torch.result_type(i, 1.5)), x.to(torch.promote_types(torch.int8, torch.uint8))
            ! x + w
            ! x + [1]
            ! x + None
            ! u32 + i
            ? x + np.ones(4)
        """)

    def test_arithmetic(self):
        self.check("""
            torch.<add|sub|rsub>(<x|bf|i>, j, alpha=<2|0.5>)
            <i|x|h|u8> <//|%> <j|-j|3|-3|0.7>
            7 // j, -7 % j, 2.5 // p, 2.5 % p
            torch.div(<i|x>, <-j|2>, rounding_mode=<None|'floor'|'trunc'>)
            torch.fmod(i, -j), x.fmod(0.7), torch.remainder(x, -p), torch.floor_divide(i, 2), i.true_divide(j)
            torch.ones(2, dtype=torch.float64) // 0.1, odd // 2, odd // 0
            <x|bf|j> ** <0|1|2|3|4|5|-1|-2|2.0>
            p ** 0.5, p ** -0.5, p ** 1.3, p ** x, i ** j, torch.pow(10000, p), p.pow(exponent=2), m ** 2
            torch.<neg|abs|sign|square|floor|ceil|trunc|round|frac|relu>(<odd|i8|m>)
            x.round(decimals=1), (x * 100).round(decimals=-1)
            torch.gcd(i, j), torch.gcd(i8, i8.flip(0))
            torch.lerp(x, y, 0.3), x.lerp(y, p), bf.lerp(bf * 2, 0.8)
            torch.addcmul(x, y, p, value=0.5), torch.addcdiv(x, y, p, value=-2), bf.addcmul(bf, bf)
            ! i // 0
            ! torch.div(x, y, rounding_mode='up')
            ! 1 - m
        """)

    def test_functions(self):
        self.check("""
            torch.<exp|exp2|expm1|log|log1p|log2|log10|sqrt|rsqrt|reciprocal|erf|erfc|sigmoid|tanh>(<p|odd|j|bf>)
            p.<sin|cos|tan|sinh|cosh|asin|acos|atan|asinh|atanh|arcsin|deg2rad|rad2deg|logit|angle>()
            (p + 1).acosh(), x.logit(0.1), torch.special.expit(x), torch.special.ndtr(x)
            torch.<atan2|hypot|logaddexp|copysign|xlogy|fmax|fmin|maximum|minimum>(<x, p|odd[:, None], odd>)
            torch.<isnan|isinf|isfinite|isposinf|isneginf|signbit|nan_to_num>(<odd|i>)
            odd.nan_to_num(1, 2, -3), odd.half().nan_to_num(nan=0.1)
            torch.isclose(x, x + p * 1e-2, atol=5e-3), odd.isclose(odd, equal_nan=True)
            z.real, z.imag, z.angle(), torch.view_as_real(z), torch.complex(x, y), torch.polar(p, x)
            torch.view_as_real(torch.view_as_complex(t.reshape(2, 3, 2, 2)) * z[:, :2]).flatten(2)
            ! torch.exp(2.0)
            ! torch.maximum(x, 0)
        """)

    def test_bits_and_comparisons(self):
        self.check("""
            i & j, i | 3, 5 ^ i8, ~i, ~u8, ~m, m & n, m | n, m ^ True, m & j
            i << j, i >> 1, u8 >> 4, 1 << j, i8 << 3, torch.bitwise_left_shift(j, 2), j.bitwise_and(1)
            torch.logical_and(i, m), torch.logical_or(x, n), m.logical_xor(n), torch.logical_not(i)
            x < y, x <= 0.5, i > 0.5, 2 >= j, i == j, m != n, m < n, odd == odd, odd != odd
            torch.<eq|ne|lt|le|gt|ge|greater|less_equal>(i, <j|2>)
            torch.full((2,), 0.1, dtype=torch.half) == 0.1
            u8 < 300, u8 > -1, torch.full((2,), 0.1) == 0.1, torch.full((2,), 0.1) > 0.1
            x * (x == None)
            ! x & y
            ! ~x
        """)

    def test_choices(self):
        self.check("""
            torch.where(m, <x|h|i|1|0.1|sd>, <y|j|0|-1e9>)
            x.where(m, y), torch.where(c > 0, v, float('-inf')), torch.where(m, True, n)
            <x|h|i|u8|n>.masked_fill(m, <0|2.7|-1e9|float('-inf')|s.abs()>)
            <x|bf|i|u8>.clamp(<0, 1|-0.3, 0.3|min=2|max=1|3, 1|-1, 300|y, p>)
            x.clamp_min(0.1), x.clamp_max(0.1), torch.clip(odd, -1, 1), torch.max(x, y), x.min(other=y)
            h.masked_fill(m, torch.finfo(h.dtype).min), i8.clamp(max=torch.iinfo(torch.int8).max - 100)
            ! x.clamp()
            ! x.masked_fill(i, 0)
            ! torch.where(x, x, y)
        """)

    def test_casts(self):
        self.check("""
            <x * 50|i8|m>, (<x * 50|i8|m>).<float|double|half|bfloat16|long|int|short|char|bool>()
            (p * 255).byte(), i8.byte(), u8.char(), (i * 1000).to(torch.int8)
            x.to(h), x.to('cpu', torch.half), x.to(device=x.device, dtype=i.dtype), x.type_as(bf), x.type(torch.int32)
            x.cpu().detach().contiguous().to(x.device), x.data
            i8.view(torch.uint8), torch.from_numpy(x.numpy() * 2), torch.as_tensor(np.arange(3)), np.asarray(x)
            x if x.dtype == torch.float32 and h.dtype != x.dtype and i.dtype in (torch.long, torch.int) else y
            x if x.dtype is torch.float and x.is_floating_point() and not i.dtype.is_floating_point else y
            x if isinstance(x, torch.Tensor) and not isinstance(2, torch.Tensor) and torch.is_tensor(y) else y
            x * {torch.float16: 1, torch.float32: 2}[x.dtype] * x.element_size() * x.dim() * x.numel() * x.size(-1)
            ~ [torch.tensor([f.eps, f.tiny, f.max, f.min, f.bits]) for f in [torch.finfo(bf.dtype)]]
            x * si.item(), x[:int(si)], x * len(rows.tolist()), x * cols.tolist()[1][1], x if keep.any() else y
            ! x.to('float33')
            ! bf.numpy()
            ! x if i else y
            ? x * s.item()
            ? x.view(torch.int32)
            ? torch.fft.fft(x)
            ? x.erfinv()
        """)

    def test_in_place(self):
        self.check("""
            x.<add_|sub_|mul_|div_|pow_|copy_|clamp_min_|remainder_>(<p|j|2|d|t>); x
            j.<add_|div_|floor_divide_|bitwise_or_|fill_>(<2|2.5>); j
            p.<exp_|neg_|sqrt_|sigmoid_|relu_|zero_|round_|reciprocal_|tril_>(); p
            a = x; a += 1; a *= y; a -= v; a /= 2; a **= 2; x
            a = i; a //= j; a %= 5; a <<= 2; a |= 1; a ^= j; a &= 14; a >>= 1; i
            a = x; a = a + 1; x
            h += x; h
            a = x.sum(); b = a; a += 1; b
            x.masked_fill_(m, 0).clamp_(-1, 1).addcmul_(y, y, value=2).lerp_(y, 0.25); x
            torch.add(x, y, out=p); torch.exp(x, out=y); torch.sum(x, 0, out=v); p, y, v
            F.relu(x, inplace=True); F.silu(y, inplace=True); x, y
            sq.fill_diagonal_(0); sq
            ! i += 0.5; i
            ! v += x; v
            ! m += 1; m
        """)


class Shapes(TorchTest):
    def test_making(self):
        self.check("""
            torch.zeros(2, 3), torch.ones((2, 3), dtype=torch.int8), torch.zeros(size=[2]), torch.ones(())
            torch.full((2,), <3|0.1|True|-1e9|300>, dtype=<None|torch.half|torch.uint8>)
            torch.zeros_like(i), torch.ones_like(x, dtype=torch.bool), torch.full_like(i, 2.7), torch.empty(0, 2)
            h.new_zeros(2, 3), i.new_ones((2,)), h.new_full((2,), 0.1), h.new_tensor([1, 2]), x.new_empty(3).fill_(1)
            torch.arange(<5|2, 9, 3|5, 0, -2|0, 1, 0.25|4.0|0|3, 1|1, 2, 0>)
            torch.arange(0, 8, 2, dtype=torch.float32, device=x.device), torch.arange(end=3), torch.arange(si)
            torch.linspace(-1, 2, <7|1|0>), torch.linspace(0, 5, 4, dtype=torch.int64), torch.logspace(0, 2, 3)
            torch.linspace(-3, 7, 512, dtype=bf.dtype), torch.arange(-3, 7, 0.03, dtype=h.dtype)
            torch.eye(3), torch.eye(2, 4, dtype=torch.bool)
            torch.tensor(<2|0.1|True|[[1, 2], [3, 4]]|[1, 2.5]|[]|[True, 2]|[s, 2]|[[1], [2, 3]]|range(3)>)
            torch.tensor([0.1, 7e4], dtype=torch.half), torch.tensor([2.7, -2.7], dtype=torch.int32)
            torch.<tril|triu>(<t|m>, <0|1|-1>)
            torch.diag(v), torch.diag(v, -1), torch.diag(x, 1), torch.diag_embed(x, 1)
            F.one_hot(rows, 5), F.one_hot(cols), F.one_hot(x.argmax(1), num_classes=4)
            torch.meshgrid(v, x[:, 0], indexing=<'ij'|'xy'>)
            ! F.one_hot(rows, 2)
            ! torch.zeros(-1)
            ! torch.zeros(2.0)
        """)

    def test_views(self):
        self.check("""
            t.<view|reshape>(<-1|4, 6|(2, -1, 2)|[24, 1]|5, -1|-1, -1|7>)
            t.flatten(), t.flatten(1), torch.flatten(t, 0, 1), s.flatten(), t.unflatten(-1, (2, -1)), t.ravel()
            x.view_as(x.T), x.reshape_as(x.T), torch.reshape(x, (2, 6)), none.reshape(2, 0)
            t.permute(2, 0, 1), torch.permute(t, (-1, 1, 0)), t.transpose(-1, 0), x.T, t.mT, x.t(), t.movedim(0, -1)
            t.swapaxes(0, 1), torch.moveaxis(q, (0, 1), (3, 0)), s.transpose(0, -1)
            c.squeeze(), c.squeeze(0), c.squeeze(-1), c[None].squeeze((0, 2)), s.squeeze(0)
            x.unsqueeze(<0|2|-1|-3|3|-4>)
            c.expand(<3, 4|-1, 2|2, -1, 5|4, 4|3|-1, 3, 1|3, 0>)
            v.expand_as(t), torch.broadcast_to(c, (3, 2)), torch.atleast_2d(v), torch.atleast_3d(v)
            torch.broadcast_tensors(c, v, s)
            x.narrow(1, <1, 2|-2, 2|3, 2|4, 0>)
            t.select(1, -1), t.diagonal(1, 1, 2), x.diagonal(-1), t.diagonal(0, 2, 0), x.diagonal(9)
            q.unfold(<3, 3, 2|1, 2, 1|0, 3, 1>)
            q.chunk(<2|4|7>, dim=-1)
            q.split(<4|[1, 5]|[2, 2]>, -1)
            torch.split(x, 2), t.unbind(1), q.tensor_split(4, 3), q.tensor_split([1, 4], 3)
            [row * 2 for row in x], x * len(x)
            x.T.contiguous().view(-1), x.T.reshape(-1), x[:, :2].view(3, 2, 1), x[:, ::2].view(6), x.T.view(2, 2, 3)
            x * x.stride(0) * x.T.stride(0), x if x.is_contiguous() and not x.T.is_contiguous() else y
            ! x.T.view(-1)
            ! x[:, :3].view(-1)
            ! t.permute(0, 1)
            ! t.permute(0, 1, 1)
            ! t.t()
            ! len(s)
        """)

    def test_joins(self):
        self.check("""
            torch.<cat|stack>([x, <y|h|i|c|none|v>], <0|-1|2>)
            torch.cat((x, y), axis=1), torch.concat([torch.tensor([]), x]), torch.stack([s, s]), torch.cat([m, n])
            torch.hstack([x, c]), torch.vstack([x, v]), torch.dstack([x, y]), torch.column_stack([v, v])
            x.repeat(2, 3), v.repeat(2, 1, 2), x.tile(2), torch.tile(v, (2, 0))
            x.repeat_interleave(2), x.repeat_interleave(3, dim=0), x.repeat_interleave(rows, 1)
            torch.repeat_interleave(rows)
            t.flip(0, 2), torch.flip(t, [-1]), x.fliplr(), x.flipud(), none.flip(0), s.flip(-1)
            t.roll(1), t.roll(-5, 2), torch.roll(t, (1, 2), (0, 1)), none.roll(1, 0)
            F.pad(t, <(1, 2)|(0, 1, 2, 0)|(3, 3)|(4, 0)|(1,)>, <'constant'|'reflect'|'replicate'|'circular'>)
            F.pad(x, (-1, 2, 1, -1), value=0.1), F.pad(i, (1, 0), value=7), F.pad(m, (1, 1), value=True)
            x.diff(), i.diff(2, 0), m.diff(), rows.diff(prepend=rows[:1])
            ! x.repeat(2)
            ! torch.cat([])
        """)

    def test_subscripts(self):
        self.check("""
            t[<1|-1|2|-3|0, 1, 2|0, 1, 2, 3|..., 1|None|:, None, ..., None|()|1.5>]
            x[:, <1:|:-1|::2|1::3|-9:9|3:1|-2:|::-1|::0|si:>]
            t[<:, rows|:, back|..., cols|[1, 0]|:, order, back|[1], :, back|0, :, rows|rows|:, rows, back|:, []>]
            q[:, rows, :, rows], q[:, order[:, None], order], q[1, back, None, order], q[..., si, :], x[si, si]
            x[x[:, 0].argmax()], x[torch.arange(3), x.argmax(1)], x[range(3), [0, 1, 3]], x[j - 2], q[si - 1, :, order]
            x[m], x[keep], t[:, keep], t[:, m], x[keep, 1:], x[keep, [0, 3]], i[i > 0], x[[True, False, True]]
            x[x > 0].sum(), x[x > 0].mean(), (x[y > 0] * y[y > 0]).sum(), x[c[:, 0] > 0].sum(0), (x[x > 0] > 1).any()
            x.masked_select(m), m.nonzero(), torch.nonzero(i, as_tuple=True), torch.where(m)
            ! x[order, rows[:3] + 2]
            ! x[x]
            ! x[m.T]
        """)

    def test_assignments(self):
        self.check("""
            x[<0|-1, 2|:, 1:3|:, ::2|:, 1::2|1:, ::3|...|2:1|None|si|order|:, back|m|keep|order, back>] = <0.1|s>; x
            x[<1|:2|::2|[2, 0]|keep|:, :2|:, 1>] = v; x
            i[0] = 2.7; i[1] = x[1] * 9; h[1:] = x[1:]; m[0] = 2; u8[0] = -1; i, h, m, u8
            x[:, :2] += y[:, 2:]; x[0] *= 2; x[1, 1] -= 1; x[order, back] += 1; x[:, rows[:2]] /= 2; x
            x[x > 0] = 0; y[y < 0] *= 2; p[y > 1] = y[y > 1] + 1; t[:, x < -1] = 5; x, y, p, t
            x[m] = torch.arange(m.sum()).float(); y[keep] = p[:2]; t[0, :, rows[:2]] = p[:, :2]; x, y, t
            x[c[:, 0] > 0] += v; x[x > 1] = -x[x > 1].exp(); x
            x[:] = y[None]; x
            s[s > 0] = 2; sd[sd < 0] += 1; x[si > 0] = v; s, sd, x, y[True], y[:, False]
            ! x[0] = y; x
            ! x[order] = i; x
            ! x[m] = v[:2]; x
            ! x[3] = 0; x
            ! u8[0] = 300; u8
        """)

    def test_aliases(self):
        self.check("""
            a = x<[1]|.T|.view(2, 6)|[:, 1::2]|.diagonal()|.unsqueeze(0)|.chunk(2, 1)[1]|.T[1:][0]|[si]>; a += 1; x, a
            a = x<[1]|.T|.flatten()|.expand(2, 3, 4)|.unfold(1, 2, 1)|.detach()|.float()|[si]>; x.mul_(2); a
            a = x<.clone()|.T.reshape(-1)|.T.contiguous()|[order]|.flip(0)|.double()|[:, :3].flatten()>; a += 1; x, a
            a = x<.contiguous()|[1:].reshape(-1)|.T.reshape(2, 2, 3)|[:, ::2].reshape(-1)|[0, 0]>; a += 1; x, a
            a, b = x[:2], x[1:]; a += 1; b *= 2; a[0][1] = 7; x, a, b
            a = x[1:]; a.unsqueeze_(0).transpose_(0, 2); a += 1; y.t_(); c.squeeze_(); x, a, y, c
            a = x.numpy(); a[0] = 1; x
            z.real.mul_(2); z.imag[0] = 0; z
            a = (x.T * 2).reshape(-1); a += 1; a
            a = x[m]; x += 1; a += 2; a, x
            ? a = x.T + w[:, :3]; b = a.reshape(-1); b += 1; a
            ? c.expand(3, 4)[:, 0].add_(1); c
        """)

    def test_detached_and_copied(self):
        self.check("""
            a = x.<detach()|data>; a.t_(); a += 1; a, x
            a = x.to(torch.float32, False, <True|False>); a += 1; x
            x[x > 0].detach().sum()
        """)

    def test_layout_of_a_map(self):
        self.check("""
            a = t.transpose(0, 1); (<a * v|v * a|a + a[:1]|a.half()|a.clone()|torch.ones_like(a)|a.flip(1)>).view(6, 4)
            a = t.transpose(0, 1); (<2 ** a|F.logsigmoid(a)|a.masked_fill(a.gt(0), 1)>).view(6, 4)
            x.T.to(torch.half, memory_format=torch.contiguous_format).view(-1)
            (q.transpose(1, 2)[..., ::2] * 2).stride(), (q.transpose(1, 2) * 2).transpose(1, 2).view(-1)
            a = x.T * 2; b = a.<contiguous()|reshape(-1)|T.reshape(-1)>; b += 1; a
        """)

    def test_writes_that_overlap_their_source(self):
        self.check("""
            x[1:] <+=|=> x[<:-1|1:|1|0>]; x
            x[:, :-1] <*=|=> x[:, <1:|3:>]; x
            x[:, ::2] += x[:, 1::2]; x[:2, :2] = x[1:, 2:]; x[:, 2] -= x[:, 1]; x[:, 1:] = x[:, 2:3]; x
            x.addcmul_(x, x).mul_(x.view(3, 4)).copy_(x[None][0])
            ! sq.add_(sq.T)
            ! x[order] = x; x
            ? x[:, 1:] <+=|=> x[:, :-1]; x
            ? x /= x[:, :1]; x
            ? a = x.T * 2; a[1:, 1:] = a[:-1, :-1]; a
        """)

    def test_gathers_and_scatters(self):
        self.check("""
            x.gather(1, cols), torch.gather(x, 0, cols % 3), x.gather(-1, cols[:2]), v.gather(0, si)
            x.take_along_dim(cols, 1), torch.take_along_dim(x, cols[:1], dim=1), x.take_along_dim(cols), x.take(back)
            t.index_select(1, rows), torch.index_select(x, -1, si), F.embedding(cols, w), F.embedding(rows.int(), x)
            x.scatter(1, cols, y), x.scatter(1, cols[:2], 0.5), x.scatter(1, cols, value=2), m.scatter(1, cols, True)
            x.scatter_add(0, cols % 3, y), x.scatter(1, cols, 2.0, reduce='multiply'), i.scatter_add(1, cols // 2, i)
            <x|i>.scatter_reduce(1, cols // 2, <y|-i>, <'sum'|'prod'|'mean'|'amax'|'amin'>, include_self=<True|False>)
            x.scatter_(1, cols, y); y.scatter_add_(1, cols, p); p.scatter_reduce_(1, cols, x, 'amax'); x, y, p
            x.index_add(0, rows, sq), x.index_add(1, rows, y, alpha=2), x.index_copy(0, order, y)
            x.index_fill(1, back, 3), x.index_reduce(0, rows, sq, 'amax', include_self=False)
            x.index_put((rows, rows), v, accumulate=True), x.index_put((order,), y), x.index_put([m], s)
            x.index_add_(0, rows, sq); y.index_put_((order, back), s); x, y
            x.masked_scatter(m, t), x.masked_scatter(y > 0, t), rows.bincount(), torch.bincount(rows, v, minlength=5)
            torch.searchsorted(v.sort().values, x), torch.bucketize(i, rows.sort()[0], right=True), torch.isin(i, rows)
            ! x.gather(1, -cols)
            ! x.gather(0, cols)
            ! x.gather(1, rows)
            ! x.index_select(0, back)
            ! x.scatter(1, cols, i)
            ! x.index_add(0, order, sq)
            ! F.embedding(cols, x)
        """)


class Folds(TorchTest):
    def test_reductions(self):
        self.check("""
            t.<sum|mean|amax|amin|var|std|logsumexp|nansum>(<1|-1, keepdim=True|(0, 2)|3|(1, 1)>)
            <bf|i8|u8|m|s|none|odd>.<sum|mean|prod|max|argmin|all|any|count_nonzero>()
            x.sum(axis=0, keepdims=True), x.sum([]), s.sum(0), none.sum(0), x.prod(1), odd[:3].nanmean()
            x.sum(dtype=torch.float64), h.mean(1, dtype=torch.float32), i8.sum(1, dtype=torch.int8), z.sum(0)
            torch.<max|min>(<t|ties|odd|m>, <0|dim=-1, keepdim=True>)
            r = x.max(1); a, b = r; r.values, r.indices, r[0], a, b
            ties.argmax(1), t.argmax(), t.argmin(keepdim=True), torch.argmax(t, dim=0, keepdim=True), x.aminmax(dim=0)
            m.all(1), m.any(dim=(0, 1), keepdim=True), u8.any(0), none.all(0)
            x.var(), x.var(1, unbiased=False), x.var(False), x.std(0, correction=2), bf.var(-1), c.var(1), z.var()
            torch.var_mean(x, 1), torch.std_mean(x, dim=0, keepdim=True)
            <x|bf>.norm(<None|1|2|3|0|float('inf')|'fro'>, dim=<-1|None>)
            torch.linalg.norm(x, <None|1|float('inf')|'fro'>), torch.linalg.vector_norm(t, dim=(0, 1), keepdim=True)
            odd[5:7].logsumexp(0), odd[6:7].logsumexp(0), (x * 100).logsumexp(1), bf.logsumexp(1), j.logsumexp(0)
            x.trace(), x if torch.equal(i, i) and not torch.equal(i, -i) else y
            ! none.amax(0)
            ! i.var()
        """)

    def test_scans_and_sorts(self):
        self.check("""
            <t|bf|i8|m|s>.<cumsum|cumprod>(<0|-1>)
            m.cumsum(1, dtype=torch.int32), <ties|odd|i>.<cummax|cummin>(-1)
            torch.sort(<t|ties|odd|i|m>, dim=<0|-1>, descending=<False|True>, stable=True)
            x.sort(), x.argsort(), torch.argsort(x, 0, True), s.sort()
            t.topk(<2|1, dim=0|4, largest=False|0|5>)
            x.kthvalue(2), x.median(), x.median(1), x.median(0, keepdim=True), odd.median()
            x.quantile(0.3), torch.quantile(t, 0.9, dim=1, keepdim=True), i.unique(), j.unique(True, True, True)
        """)

    def test_products(self):
        self.check("""
            <v|x|t|bf|i|s|none> @ <v|w|t.mT|bf.T|i.T|x>
            q @ kv[:, :1].mT, torch.mm(x, w), t.bmm(t.mT), x.mv(v), v.dot(v), torch.outer(v, rows), z @ z.mH
            torch.addmm(w[0], x, w), torch.addmm(c, x, w, beta=0.5, alpha=2), bf[:, :3].addmm(bf, bf.T)
            torch.baddbmm(odd[-3:], t, t.mT, beta=0), torch.addmv(c[:, 0], x, v), x.inner(y), torch.kron(x, v)
            F.linear(<v|x|t|t.transpose(0, 1)|w>, w.T, <None|w[0]>)
            F.linear(bf, bf, bf[:, 0]), torch.tensordot(t, w, 1), torch.tensordot(t, x, ([1, 2], [0, 1]))
            torch.einsum(<'ij,jk->ik'|'ij,jk'|'ij, jk -> kji'|'ij,kl->'|'...j,jk->k...'|'ij,ik'|'ij,jk->iz'>, x, w)
            torch.einsum(<'ii'|'ii->i'|'ij->ji'|'ij->j'|'ba'|'...'|'i'>, sq)
            torch.einsum('bhqd,bgkd->bhgqk', q, kv), torch.einsum('bij,jk,i->bk', [t, w, c[:, 0]])
            torch.einsum('ij,ij->i', x, c), torch.einsum('...i,...i->...', t, x), torch.einsum('i,j', v, v)
            torch.einsum(<'ij,kl->ik'|'ij,ij->ij'|'ij,ij->i'>, <m|i8|h>, <n|j|c>), torch.einsum('ij->i', i8)
            ! torch.mm(t, w)
            ! torch.bmm(t, t.mT[:1])
            ! m @ m.T
        """)


class Networks(TorchTest):
    def test_activations(self):
        self.check("""
            F.<relu|relu6|leaky_relu|elu|celu|selu|silu|gelu|mish|softplus|logsigmoid|sigmoid|tanh>(<x * 4|bf|i>)
            F.<hardtanh|hardsigmoid|hardswish|softsign|tanhshrink|hardshrink|softshrink|glu>(<x * 4|h>)
            F.gelu(x * 3, approximate='tanh'), F.gelu(bf, approximate='tanh'), F.leaky_relu(x, 0.2), F.elu(x, 0.5)
            F.softplus(x * 60), F.softplus(x, beta=2, threshold=1), F.threshold(x, 0.5, 9), F.prelu(x, v)
            F.<softmax|log_softmax|softmin>(<t * 50|bf|s|none|i>, dim=<0|-1>)
            h.softmax(-1, dtype=torch.float32), torch.log_softmax(x, 1), x.masked_fill(m, -math.inf).softmax(1)
            F.dropout(x, 0.5, training=False), F.dropout(x, p=0.0)
            ! F.gelu(x, approximate='fast')
            ? F.dropout(x)
        """)

    def test_normalisations(self):
        self.check("""
            F.<layer_norm|rms_norm>(<t, (4,)|t, [3, 4], x|t, (4,), v, eps=0.1|bf, (4,), bf[0]|t, (3,)|t, (4,), x>)
            F.layer_norm(t, t.shape[-1:], v, v * 2), F.layer_norm(h, [4], v, v), F.rms_norm(h * 0.001, (4,))
            F.group_norm(q, <1|2|4|3>, v, -v), F.group_norm(bf, 2)
            F.batch_norm(q, v, v.abs(), v, v), F.batch_norm(x, None, None, training=True), F.instance_norm(q, weight=v)
            F.normalize(x), F.normalize(bf, p=1, dim=0), F.normalize(x * 0), F.cosine_similarity(t, x, dim=-1)
        """)

    def test_attention(self):
        self.check("""
            a = kv.repeat(1, 2, 1, 1); F.scaled_dot_product_attention(q, a, a * 2, <None|is_causal=True|scale=0.1>)
            F.scaled_dot_product_attention(q, kv, kv, enable_gqa=<True|False>)
            a = kv.<half|bfloat16>(); F.scaled_dot_product_attention(a, a.flip(2), a, is_causal=True)
            F.scaled_dot_product_attention(x, sq, w, attn_mask=<m|y|keep[:, None]|w>)
            F.scaled_dot_product_attention(x, sq, w, scale=1 / np.sqrt(7))
            ! F.scaled_dot_product_attention(x, w, w)
        """)

    def test_losses(self):
        self.check("""
            F.<cross_entropy|nll_loss>(sq, rows, <None|v.abs()>, ignore_index=<-100|2>, reduction=<'mean'|'none'>)
            F.cross_entropy(sq, rows, v.abs(), label_smoothing=0.1, ignore_index=0), F.cross_entropy(v, si)
            F.cross_entropy(t, j[:2].long() % 3, reduction='sum'), F.cross_entropy(bf, order)
            F.cross_entropy(x, p), F.cross_entropy(x, p, v.abs(), label_smoothing=0.2, reduction='none')
            F.<mse_loss|l1_loss|smooth_l1_loss|huber_loss|kl_div>(x, p, reduction=<'mean'|'sum'|'none'|'batchmean'>)
            F.binary_cross_entropy(p, m.float()), F.binary_cross_entropy_with_logits(x, p, v, pos_weight=v.abs())
            ! F.cross_entropy(x, rows)
            ! F.cross_entropy(x, order + 2)
        """)


class Arguments(TorchTest):
    def test_those_that_set_the_dtype(self):
        self.check("""
            <i|m|h>.clamp(sd, 2), i8.clamp(-3, si)
            a = torch.empty(3, dtype=torch.<int32|float64>); torch.sum(x * 3, 1, out=a); a
            a = torch.empty(3, 4, dtype=torch.int32); torch.cumsum(p * 3, 1, out=a); a
        """)

    def test_those_that_pytorch_refuses(self):
        self.check("""
            ! x.clamp(0, p)
            ! torch.<softmax|log_softmax>(x)
            x.repeat_interleave(2, 0, output_size=<5|6>)
            ! x.<take_along_dim(cols.int(), 1)|index_copy(0, order.int(), y)|lerp(y, d)>
            ! x[order.short()]
            ! torch.mm(x, w, out=torch.empty(3, 5, dtype=torch.float64))
            ! torch.meshgrid(v, rows, indexing='ij')
            ! torch.searchsorted(v.sort().values, x, side=<'up'|'left', right=True>)
            ! F.<softshrink(x, -1)|smooth_l1_loss(x, y, beta=-1)|embedding(rows, x, padding_idx=3)>
            ! F.<binary_cross_entropy|binary_cross_entropy_with_logits>(p, <m|p, t>)
            ! F.<cross_entropy(x, p, ignore_index=1)|batch_norm(x[:1], None, None, training=True)>
            a = <t|q>; F.scaled_dot_product_attention(a, a, a, attn_mask=y[:, :3], is_causal=True)
            ? torch.einsum(x, [0, 1], w, [1, 2], [0, 2])
        """)
