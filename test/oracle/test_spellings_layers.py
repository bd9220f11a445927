"""torch.nn's layers, and what else long reference files use, against PyTorch. See spelling_support.py."""

from definition_support import needs_torch
from spelling_support import SpellingTest

# `filled` gives a layer weights that are not random, in one of the ways that authors do.
HEADER = """
import collections, collections.abc, copy, gc, logging, numbers, sys
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

def filled(layer, way="copy"):
    state = {name: (torch.arange(held.numel()) + number).sin().reshape(held.shape).to(held.dtype) / 2
             for number, (name, held) in enumerate(layer.named_parameters())}
    if way == "state":
        layer.load_state_dict(collections.OrderedDict(state))
    with torch.no_grad():
        for name, value in state.items():
            if way == "copy":
                getattr(layer, name).data.copy_(value)
            elif way == "data":
                getattr(layer, name).data = value
            elif way == "slice":
                getattr(layer, name)[:] = value
            elif way == "parameter":
                setattr(layer, name, nn.Parameter(value, requires_grad=False))
    return layer
"""


@needs_torch
class Layers(SpellingTest):
    header = HEADER

    def test_without_parameters(self):
        self.check("""
            nn.<ReLU|ReLU6|LeakyReLU|ELU|SELU|SiLU|GELU|Mish|Softplus|Sigmoid|Tanh|Hardtanh|GLU|Identity>()(x)
            nn.Hardsigmoid()(x), nn.Hardswish()(x), nn.GELU("tanh")(x), nn.LeakyReLU(0.3).forward(x), nn.Softplus(2)(x)
            nn.Softmax(dim=0)(x), nn.LogSoftmax(1)(x), nn.Dropout().eval()(x), nn.MSELoss()(x, y), nn.L1Loss()(x, y)
            nn.CrossEntropyLoss(v.abs(), ignore_index=2, reduction="sum")(x, order), nn.NLLLoss()(x, order)
            F.<cross_entropy|nll_loss>(x, order, None, <None|False>, -100, <None|False|True>, "none")
            nn.Upsample(None, 2, "bilinear", True)(q), nn.Unfold(2, 1, 1)(q), nn.AdaptiveAvgPool3d((2, 2, 4))(q)
            nn.AvgPool2d(2, 1, 1, False, False)(q), nn.MaxPool2d(2, 2, 0, 1, False, True)(q), nn.MaxPool1d(2)(t)
            ? nn.Dropout()(x)
        """)

    def test_with_parameters(self):
        self.check("""
            nn.LayerNorm(4)(x), nn.RMSNorm([3, 4], 0.1)(t), nn.GroupNorm(2, 4, affine=False)(q)
            filled(nn.LayerNorm(4, 0.1, bias=False))(x), filled(nn.RMSNorm(4))(x), filled(nn.GroupNorm(2, 4))(q)
            filled(nn.Linear(4, 2), <"copy"|"data"|"slice"|"parameter"|"state">)(x)
            filled(nn.Linear(4, 2, False)).double()(d), filled(nn.Linear(4, 2).to(d.device, d.dtype))(d)
            filled(nn.Conv2d(4, 6, (2, 3), 2, 1, groups=2))(q), filled(nn.Conv1d(3, 2, 2, dilation=2, bias=False))(t)
            layer = nn.Linear(4, 4, False); layer.weight.data = sq; sq *= 2; layer(x), layer.bias is None
            layer = nn.Linear(4, 4); layer.weight.data.fill_(2); layer.bias.data.zero_(); layer(x), layer.weight.T
            one = nn.Linear(4, 2).type(d.dtype); nn.init.ones_(one.weight); nn.init.constant_(one.bias, 3); one(d)
            ! filled(nn.Linear(4, 2))(d)
            ! nn.Linear(4, 4).load_state_dict({"weight": sq}); x
            ! nn.Linear(4, 4, False).load_state_dict({"weight": v}); x
            ? nn.Linear(4, 2)(x)
            ? nn.Linear(4, 2).weight.sum()
            ? layer = nn.Linear(4, 4, False); layer.weight.data[0] = v; layer(x)
            ? layer = nn.LayerNorm(4); layer.eps = 1; layer(x)
        """)

    def test_recurrent(self):
        self.check("""
            filled(nn.<GRU|LSTM>(4, 3, 2, batch_first=<False|True>, bidirectional=True))(t)
            filled(nn.GRU(4, 4, 2, False, dropout=0.5).eval(), "state")(t, t * 0.5)
            filled(nn.LSTM(4, 4, 2, proj_size=2), "data")(t, (t[..., :2].contiguous(), t * 0.5))
            filled(nn.GRU(4, 4))(x, v[None]), filled(nn.LSTM(4, 2))(x)
            filled(nn.GRUCell(4, 4))(x, y), filled(nn.LSTMCell(4, 2, bias=False))(v)
            torch._VF.gru_cell(x, y, sq.repeat(3, 1), sq.T.repeat(3, 1))
            [hasattr(nn.LSTM(4, 3, bias=False), name) for name in ("weight_hh_l0", "weight_hr_l0", "bias_ih_l0")]
            ! filled(nn.GRU(5, 3))(t)
            ! nn.GRU(4, 3, proj_size=2)(t)
            ? filled(nn.GRU(4, 3, 2, dropout=0.5))(t)
            ? layer = nn.LSTM(4, 1); layer.weight_ih_l0.data = sq; layer.weight_hh_l0.data = v[:, None]; layer(t)
        """)

    def test_infinities_and_nan_fall_where_pytorch_has_them(self):
        self.check("""
            F.group_norm(q, 2, v / 0, <None|v|-v / 0>)
            F.interpolate(odd.view(1, 1, 2, 4), <(2, 4)|(2, 7)|(3, 4)>, mode="bilinear")
            kv[:, :, 4, 0] = np.nan; F.scaled_dot_product_attention(q[:, :2], kv, kv.nan_to_num(), torch.eye(3, 5) > 0)
        """)

    def test_replacing_the_data_of_a_tensor(self):
        self.check("""
            x.data = d; x += 1; x, d
            a = x * 1; a.data = y.T; y[0] = 0; a.requires_grad = False; a
            ? a = x[0]; x.data = y; a
            ? x.grad = y; x
        """)


@needs_torch
class LongFiles(SpellingTest):
    header = HEADER

    def test_foreach(self):
        self.check("""
            torch._foreach_<add|sub|mul|div>([x, v], <[p, v + 3]|1.5|[2, 3]>)
            torch._foreach_<addcdiv|addcmul>([x, d], [y, d], [p, d + 3], <0.5|[2, 3]>)
            torch._foreach_norm([x, h], <1|2.5|float("inf")>), torch._foreach_norm([x]), torch._foreach_sqrt([p])
            torch._foreach_add_([x, v], [y, v], alpha=2); torch._foreach_addcdiv_([x], [y], [p], value=3); x, v
            ! torch._foreach_add([x, y], [x])
            ? torch._foreach_max([x])
        """)

    def test_a_loop_reads_computed_integers_one_at_a_time(self):
        self.check("""
            ends = (torch.arange(6000) * si).cumsum(0).view(2, -1).T; sum(ends[k, 1].item() % 7 for k in range(1500))
            ends = j.cumsum(1, dtype=torch.int32); a = ends[1].long().tolist(); ends += 1; a, ends.T[::2].tolist()
        """)

    def test_what_changes_no_value(self):
        self.check("""
            torch.manual_seed(0); torch.set_num_threads(1); torch.cuda.empty_cache(); gc.collect(); x.detach_()
            logging.getLogger(__name__).debug("%s", x.shape); torch._assert(x.is_cpu, "elsewhere"); x
            with torch.backends.mkldnn.flags(enabled=False), torch.random.fork_rng(): a = x * 2; a
            ! torch._assert(x.dim() == 1, "not a vector"); x
            ? torch.rand(3)
        """)

    def test_asking_what_a_value_is(self):
        self.check("""
            type(x) is torch.Tensor, type(x).__name__ == "Tensor", x.is_signed(), u8.is_signed(), x.device.index is None
            [hasattr(each, name) for each in (3, None, [1], x) for name in ("__len__", "__iter__", "cpu", "tolist")]
            [isinstance(each, numbers.<Number|Real|Integral>) for each in (1, 1.5, 1j, "1", s, np.int8(1), np.sqrt(2))]
            [isinstance(each, collections.abc.<Iterable|Sequence>) for each in (1, None, "a", [], {}, iter(()), x)]
            list(map(torch.Tensor.float, (h, i))), torch._int_mm(i8, i8.T.contiguous())
            a = copy.deepcopy(x); a += 1; a, x, copy.copy([y]), sys.maxsize, d * sys.float_info.epsilon
            ? copy.deepcopy([x, x])
        """)
