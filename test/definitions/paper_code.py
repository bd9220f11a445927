# scratch implementations for the ablations; shapes are in the einsum strings
# flake8: noqa: E701,E702,E731,E741
from math import inf, log, sqrt
import torch as th
from torch import Tensor, einsum
from torch.nn.functional import elu, logsigmoid, pad, softplus

exists = lambda v: v is not None
l2norm = lambda t, eps=1e-6: t / t.norm(dim=-1, keepdim=True).clamp_min(eps)


def default(v, d): return v if exists(v) else d


def attend(q, k, v, mask=None, causal=False, scale=None):
    i, j = q.shape[-2], k.shape[-2]
    sim = einsum('b h i d, b h j d -> b h i j', q, k) * default(scale, 1 / sqrt(q.shape[-1]))
    big_neg = -th.finfo(sim.dtype).max
    if exists(mask): sim = sim.masked_fill(~mask[:, None, None], big_neg)
    if causal: sim = sim.masked_fill(th.ones((i, j), dtype=th.bool).triu(j - i + 1), big_neg)
    sim = sim - sim.amax(dim=-1, keepdim=True).detach()
    return einsum('b h i j, b h j d -> b h i d', sim.softmax(dim=-1), v)


def alibi_attention(q, k, v):
    h, n = q.shape[1:3]
    slopes = 2 ** (-8 * th.arange(1, h + 1) / h)
    pos = th.arange(n); dist = pos[:, None] - pos
    bias = th.where(dist >= 0, -slopes.view(-1, 1, 1) * dist, -inf)
    a = (einsum('...id,...jd->...ij', l2norm(q), l2norm(k)) * 4 + bias).softmax(-1)
    return a.type(v.dtype) @ v


def flash(Q, K, V, Bc=4):
    """online softmax over blocks of keys"""
    O = th.zeros(*Q.shape[:-1], V.shape[-1])
    m = th.full(Q.shape[:-1], -inf); l = th.zeros_like(m)
    for Kj, Vj in zip(K.split(Bc, dim=-2), V.split(Bc, dim=-2)):
        S = Q.float() @ Kj.float().mT / Q.shape[-1] ** .5
        m_new = th.maximum(m, S.max(-1)[0])
        P, a = (S - m_new[..., None]).exp(), (m - m_new).exp()
        l = a * l + P.sum(-1)
        O = a[..., None] * O + P @ Vj.float()
        m = m_new
    return (O / l[..., None]).to(Q), m + l.log()


def linear_attn(q, k, v, eps=1e-3):
    q, k = map(lambda t: elu(t) + 1, (q, k))
    kv = einsum('bnd,bne->bnde', k, v).cumsum(1)
    z = 1. / (einsum('bnd,bnd->bn', q, k.cumsum(1)) + eps)
    return einsum('bnd,bnde,bn->bne', q, kv, z)


def rope_complex(x, angles):
    z = th.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
    turn = th.polar(th.ones_like(angles), angles)
    return th.view_as_real(z * turn[:, None]).flatten(3).type_as(x)


def segsum(a):
    T = a.size(-1)
    c = th.cumsum(a, dim=-1)
    keep = th.tril(th.ones(T, T, dtype=bool), diagonal=0)
    return (c[..., :, None] - c[..., None, :]).masked_fill(~keep, -th.inf)


def ssd(X, dt, B, C):
    L = segsum(logsigmoid(dt).permute(0, 2, 1)).exp()
    return einsum('bln,bsn,bhls,bshp->blhp', C, B, L, X)


def selective_scan(u, delta, A_log, B, C, D):
    (b, l, d), n = u.shape, A_log.shape[1]
    delta = softplus(delta)
    dA = th.exp(einsum('bld,dn->bldn', delta, -A_log.exp()))
    dBu = einsum('bld,bln,bld->bldn', delta, B, u)
    x, ys = u.new_zeros((b, d, n)), []
    for t in range(l):
        x = dA[:, t] * x + dBu[:, t]
        ys.append(einsum('bdn,bn->bd', x, C[:, t]))
    return th.stack(ys, dim=1) + u * D


def delta_rule(q, k, v, beta):
    S = th.zeros(q.shape[0], q.shape[-1], v.shape[-1], dtype=th.float32)
    o = th.empty_like(v)
    for t, (q_t, k_t, v_t) in enumerate(zip(*(x.float().unbind(1) for x in (q, l2norm(k), v)))):
        err = (v_t - (S * k_t[..., None]).sum(-2)) * beta[:, t, None].sigmoid()
        S = S + k_t.unsqueeze(-1) * err.unsqueeze(-2)
        o[:, t] = einsum('bd,bdm->bm', q_t, S)
    return o, S


def lstm(xs: Tensor, W: Tensor, U: Tensor, b: Tensor):
    h = c = xs.new_zeros(xs.size(1), U.size(0))
    hs = []
    for x in xs:
        i, f, g, o = (th.addmm(b, x, W) + h @ U).chunk(4, 1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        hs.append(h)
    return th.stack(hs), c


def sinkhorn(C, reg=1., iters=5):
    n, m = C.shape
    Z = -C / reg
    for _ in range(iters):
        Z = Z - Z.logsumexp(1, keepdim=True) - log(n)
        Z = Z - Z.logsumexp(0, keepdim=True) - log(m)
    return Z.exp()


def newton_schulz(G, steps=3):
    assert G.ndim >= 2
    a, b = 1.5, -.5
    X = G / (G.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    while steps:
        X = a * X + b * (X @ X.mT) @ X
        steps -= 1
    return X


def patchify(img, p=2):
    B, C, H, W = img.shape
    x = img.reshape(shape=(B, C, H // p, p, W // p, p))
    return einsum('nchpwq->nhwpqc', x).reshape(B, (H // p) * (W // p), p * p * C)


def local_mix(x, w):
    k = w.shape[-1]
    return einsum('bctk,ck->bct', pad(x, (k - 1, 0)).unfold(2, k, 1), w)


def ada_group_norm(x, emb, groups=2):
    gain, shift = emb[(..., None, None)].chunk(2, dim=1)
    return th.nn.functional.group_norm(x, groups) * (1 + gain) + shift


def segment_softmax(src, index, n):
    top = src.new_full((n,), -inf).scatter_reduce(0, index, src, 'amax')
    e = (src - top[index]).exp()
    return e / th.zeros(n, dtype=e.dtype).index_add(0, index, e)[index]
