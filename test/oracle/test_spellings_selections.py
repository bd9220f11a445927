"""Spellings whose results have a length that depends on float data, against the real libraries."""

from definition_support import needs_torch
from spelling_support import SpellingTest

SHARED = """
    x[x > 0], x[x > 9], x[x[:, 0] > 0], t[t[:, :, 0] > 0], none[none > 0], z[x > 0], h[m], s[s > 0]
    k = x > y; (x[k] * 2 + y[k]) / 3, x[k] - x[k].mean(), x[k] > 0, abs(bf[k])
    a = x[x > -1]; a[a < 1], a[:, None], a.reshape(-1, 1), a.flatten()
    a = t[t[:, 0, 0] > -9]; a[:, 1], a[:, ::2, -1], a.reshape(-1, 12)
    a = x[x > 0]; a += 1; a
    a = i[m]; b = a[:, None]; b += 1; a, b
    a = i[m]; b = a[:, None]; c1 = b[:, 0]; a *= 2; c1 + 1, b
    ? x[x > 0][0]
    ? x[x > 0][::2]
    ? x[x > 0].shape[0]
    ? x[x > 0][None]
    ? x[x > 0].cumsum(0)
    ? a = x[x > 0]; b = a[:, None]; b += 1; a
"""


@needs_torch
class Torch(SpellingTest):
    header = "import torch\n"

    def test_masks(self):
        self.check(SHARED + """
            torch.masked_select(x, v > 0), x.masked_select(x > y).exp().to(torch.float16).contiguous()
            <x|odd|si|none|t|z|m>.nonzero()
            torch.nonzero(x > 0, as_tuple=True), torch.where(t > 1), torch.argwhere(x < 0) + 1
            (v > 0).nonzero().squeeze(1), (v > 0).nonzero().view(-1), (x > 0).nonzero()[:, 1]
            y[torch.where(x > 0)], w[(v > 0).nonzero().flatten()], sq[(v > 0).nonzero()]
            ? (v > 0).nonzero().squeeze()
            ? (x > 0).nonzero().flatten()
        """)

    def test_distinct_values(self):
        self.check("""
            torch.unique(<ties|odd|h|bf|d|i8|u8|m|s|none>, return_inverse=True, return_counts=True)
            ties.unique(sorted=False), ties.unique() * 3, ties.unique().sum(), (x * 2).floor().unique().long()
            u, places = ties.t().unique(return_inverse=True); places * 2 + ties.t().long(), u[u > 1]
            torch.unique_consecutive(<ties|odd|m|s>, return_inverse=True, return_counts=True)
            u, places = i.unique(return_inverse=True); u[places], len(u)
            ? ties.unique(dim=0)
            ? len(x.unique())
        """)


class NumPy(SpellingTest):
    header = "import numpy as np\n"

    def test_masks(self):
        self.check(SHARED.replace("bf[", "h[") + """
            np.nonzero(x > 0), np.where(t > 1), np.argwhere(x < 0), np.flatnonzero(odd), y[(x > 0).nonzero()]
            np.argwhere(si)
        """)

    def test_distinct_values(self):
        self.check("""
            np.unique(<ties|h|d|i8|m|none>.ravel(), return_index=True, return_inverse=True, return_counts=True)
            a = np.concatenate([odd, odd]); np.unique(a, True, True, True), np.unique(a, equal_nan=False)
            ? np.unique(ties, axis=0)
        """)
