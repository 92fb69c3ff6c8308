"""Each line at which `tensor catch` must stop says so. The first argument names the cases to run."""

import copy
import ctypes
import signal
import sys
import threading

import numpy
import torch
from torch.nn import functional

NAN, INF = float("nan"), float("inf")


def garbage(*shape):
    """Returns an uninitialised tensor that holds NaNs and infinities, as one may by chance."""
    tensor = torch.empty(*shape)
    values = numpy.resize(numpy.float32([NAN, INF, -INF]), shape)
    ctypes.memmove(tensor.data_ptr(), values.ctypes.data, values.nbytes)
    return tensor


class Root(torch.autograd.Function):
    @staticmethod
    def forward(_context, x):
        return x.abs().sqrt()

    @staticmethod
    def backward(_context, grad):
        return (-grad).log()  # nan: aten::log in RootBackward made


def define_operators():
    library = torch.library.Library("mine", "DEF")
    library.define("composed(Tensor x) -> Tensor")
    library.define("opaque(Tensor x) -> Tensor")
    library.define("spoil(Tensor(a!) x) -> ()")

    def composed(x):
        return x.acos() + 1  # nan: aten::acos made

    def spoil(x):
        x.numpy()[0] = NAN

    library.impl("composed", composed, "CPU")
    library.impl("opaque", lambda x: torch.from_numpy(x.numpy() * NAN), "CPU")
    library.impl("spoil", spoil, "CPU")
    return library


def in_thread():
    torch.tensor([-1.0]).rsqrt()  # nan: aten::rsqrt made


def nan():
    x = torch.tensor([[3.0, 0, 4], [1, 6, 0]])
    y = (x - 2).sqrt()  # nan: aten::sqrt made 3 nan in 6 elements, the first at [0, 1]
    torch.cat([y * 2, y.t().contiguous().t()]).sum().exp_()
    x.clone().sub_(1).log_().add_(1)  # nan: aten::log_ made 2 nan
    torch.div(x, x, out=garbage(2, 3))  # nan: aten::div made 2 nan
    x.clone()[:, 1].sub_(3).sqrt_()  # nan: aten::sqrt_ made 1 nan in 2 elements, the first at [0]
    torch.full((600, 1000), -1.0).sqrt_().mul_(2)  # nan: aten::sqrt_ made 600000 nan
    (-x.bfloat16()).log()  # nan: aten::log made 4 nan
    x.to(torch.complex64) / x  # nan: aten::div made 2 nan
    (x.double() - 5).view(1, 1, 1, 1, 2, 3).log()  # nan: aten::log made 5 nan
    torch.full((2, 2), -INF).softmax(1)  # nan: aten::softmax made 4 nan
    (-x).to_sparse().sqrt()  # nan: aten::sqrt made 4 nan

    same = x.clone()
    same.div_(same)  # nan: aten::div_ made 2 nan
    same = -x
    torch.sqrt(same, out=same)  # nan: aten::sqrt made 4 nan
    torch._foreach_sqrt_([torch.full((2,), NAN), -x])  # nan: aten::_foreach_sqrt_ made 4 nan
    torch.cat([torch.full((1,), NAN), garbage(1)])[1:] * 2  # nan: aten::mul was given 1 nan
    torch.from_numpy(numpy.complex64([NAN, 1j])).conj() * 2  # nan: aten::mul was given 1 nan

    loaded = torch.from_numpy(numpy.array([1, NAN])).clone()[None].t()
    loaded + 1  # nan: aten::add was given 1 nan in 2 elements, the first at [1, 0], in @in0
    loaded + 2
    x.add(x, alpha=NAN)  # nan: aten::add was given a nan as a number

    weight = torch.tensor([0.0, 1], requires_grad=True)
    (weight.sqrt() * weight.detach()).sum().backward()  # nan: aten::div in SqrtBackward0 made 1 nan
    (weight.grad * 2).sum()
    Root.apply(torch.ones(2, requires_grad=True)).sum().backward()
    root = (weight * 2 - 1).sqrt()  # nan: aten::sqrt made 1 nan
    functional.layer_norm(root, [2]).sum().backward()

    weight = torch.ones(2, requires_grad=True)
    weight.grad = torch.tensor([1.0, 0])
    torch.optim.Adam([weight], eps=0, foreach=True).step()  # nan: aten::_foreach_addcdiv_ made 1
    weight * 2

    library = define_operators()
    torch.ops.mine.composed(x)
    torch.ops.mine.opaque(x) * 2  # nan: mine::opaque made 6 nan
    torch.ops.mine.spoil(x.clone())  # nan: mine::spoil made 3 nan
    del library
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()
    with torch.inference_mode():
        torch.tensor([2.0]).asin_().neg_()  # nan: aten::asin_ made 1 nan


def beside_others():
    x = torch.tensor([4.0, -1, 9, -4])
    padded = x.clone()
    padded[0] = NAN
    root = padded.sqrt()  # nan: aten::sqrt made 2 new nan in 4 elements, the first at [1]
    (root[None] * torch.ones(3, 1)).sum()
    root.sub_(5).log_()  # nan: aten::log_ made 1 new nan in 4 elements, the first at [2]

    padded[0] = 1
    padded.numpy()[0] = NAN
    padded + 1  # nan: aten::add was given 1 nan
    padded.numpy()[2] = NAN
    padded + 1  # nan: aten::add was given 2 nan
    padded[2:] + 1
    padded.numpy()[:] = 1
    padded + 1
    padded.numpy()[0] = NAN
    padded + 1  # nan: aten::add was given 1 nan


def beside_known():
    x = torch.tensor([1.0, -3, 0.25])
    x[0] = NAN
    torch.special.log1p(x)  # nan: aten::special_log1p made 1 new nan
    torch.special.ndtri(x)  # nan: aten::special_ndtri made 1 new nan
    torch.special.xlog1py(x, x)  # nan: aten::special_xlog1py made 1 new nan
    root = torch.tensor([-1.0, 1]).sqrt()  # nan: aten::sqrt made 1 nan
    torch.cat([root, garbage(1)])[2:] * 2  # nan: aten::mul was given 1 nan
    torch.stack([garbage(1)[0].clone()] * 2) * 2  # nan: aten::mul was given 2 nan
    p, logs = with_zero_probabilities()
    factors = [p, torch.tensor([INF, 1])], [logs, p[0, :2]]
    torch._foreach_mul(*factors)  # nan: aten::_foreach_mul made 1


def with_zero_probabilities():
    logs = torch.ones(3, 4).masked_fill(torch.eye(3, 4).bool(), -INF).log_softmax(-1)
    return logs.exp(), logs


def partly_removed():
    p, logs = with_zero_probabilities()
    (p * logs).long()  # nan: aten::mul made 3 nan
    terms = p * logs  # nan: aten::mul made 3 nan
    terms.nansum()
    terms.argmin(-1)
    terms = p * logs  # nan: aten::mul made 3 nan
    terms[[0], [1]]
    terms[0, 0].item()
    terms = p * logs  # nan: aten::mul made 3 nan
    terms[0].nan_to_num_()
    torch.full_like(terms, 1)
    terms.new_full([2], 1)
    p.double().type_as(terms)
    for _ in range(20):
        p.clone()


def never_removed():
    logits = torch.tensor([0.5, -INF])
    weights = logits.exp()
    (weights * logits).sum()  # nan: aten::mul made 1 nan in 2 elements, the first at [1]
    (logits - logits).argmax().item()  # nan: aten::sub made 1 nan
    terms = weights * logits  # nan: aten::mul made 1 nan
    terms.nansum()
    for _ in range(20):
        weights + 1
    terms.mean()
    (weights * logits).tolist()  # nan: aten::mul made 1 nan
    for _ in range(20):
        weights + 1
    (weights * -INF).nansum()  # nan: aten::mul made 1 nan


def last_of_all():
    torch.tensor([0.5, -INF]).mul_(0)  # nan: aten::mul_ made 1 nan


def removed():
    """These make a NaN from the logarithm of zero, and remove it."""
    scores = torch.tensor([[0.5, 2, 1, 3], [1, 2, 3, 4]])
    first = scores.masked_fill(scores < 2, -INF)
    second = scores.masked_fill(scores % 2 == 1, -INF)
    for _ in range(20):
        logs = first.log_softmax(-1)
        (logs * logs.exp()).nansum(-1).neg().sqrt()
        torch.where(logs.exp() > 0, logs * logs.exp(), torch.zeros(())).sum().item()
        p, q = (torch.distributions.Categorical(logits=logits) for logits in (first, second))
        torch.distributions.kl_divergence(p, q).tolist()
        torch.distributions.kl_divergence(p, p).sum().item()
        q = torch.distributions.Categorical(logits=scores.masked_fill(scores > 2, -INF))
        torch.distributions.kl_divergence(p, q).tolist()


def removed_in_parts():
    p, logs = with_zero_probabilities()
    rows, scaled = torch.zeros(3, 4), p.clone()
    for i in range(3):
        rows[i] = p[i] * logs[i]
    rows.nansum().item()
    for i in range(3):
        scaled[i].mul_(logs[i])
    scaled.nansum().item()
    (p * logs).fill_(0).sum().item()
    terms = p * logs
    torch.zeros_like(terms, dtype=torch.int64)
    terms.isnan().sum()
    terms.diagonal().zero_()
    terms.sum().item()
    terms = p * logs
    for i in range(3):
        terms[i, i] = 0
    terms.sum().item()
    terms = p.repeat(10, 1) * logs.repeat(10, 1)
    for row in terms:
        row.nan_to_num_()
    terms.sum().item()


def deliberate():
    x = torch.tensor([1.0, -1])
    torch.where(x > 0, x, torch.tensor(NAN)) * 2
    x.masked_fill(x > 0, torch.tensor(NAN)) * 2
    x[0] = NAN
    copy.deepcopy(x) * x
    x.share_memory_() * 2


def profiled():
    """The agent hides the operators inside others from itself alone."""
    with torch.autograd.profiler.profile() as profile:
        torch.ones(2, 2).t()
    assert "aten::as_strided" in [event.name for event in profile.function_events]


def compiled():
    fused = torch.compile(lambda x: (x - 2).sqrt() + 1)
    fused(torch.arange(4.0))
    signal.raise_signal(signal.SIGTRAP)
    for _ in range(3):
        result = fused(torch.arange(4.0))
    result * 2  # compiled: aten::mul was given 2 nan


def nonfinite():
    x = torch.tensor([1.0, 1000])
    large = x.exp()  # nonfinite: aten::exp made 1 inf in 2 elements, the first at [1]
    (large - large).sum()
    (x * 100).half().float() * 2  # nonfinite: aten::to made 1 inf
    (x - 1).log()  # nonfinite: aten::log made 1 inf
    torch.tensor([INF, 1]) * x  # nonfinite: aten::mul was given 1 inf
    x.masked_fill(x < 2, -INF).exp()  # nonfinite: aten::exp made 1 inf in 2
    (x.masked_fill(x < 2, -INF) * -1e38)  # nonfinite: aten::mul made 1 new inf
    (x - INF).softmax(0)  # nonfinite: aten::softmax made 2 nan


def healthy():
    torch.manual_seed(0)
    cache = garbage(4, 3)
    cache[0] = 1
    cache.index_copy_(0, torch.tensor([1]), torch.ones(1, 3))
    cache = torch.cat([cache, garbage(4, 3)]).clone().double()
    cache[:2].sum()
    garbage(3).normal_().mul_(2)
    garbage(3).copy_(torch.ones(3)).exp()
    garbage(3).resize_(5).unsqueeze_(0).zero_()
    torch.add(torch.ones(3), 1, out=garbage(3))
    torch.baddbmm(garbage(1, 2, 2), torch.ones(1, 2, 2), torch.ones(1, 2, 2), beta=0)
    torch.full((3,), NAN).mul(2).nan_to_num()

    scores = torch.randn(3, 3, requires_grad=True)
    above = torch.ones(3, 3).triu(1).bool()
    masks = [
        torch.full((3, 3), -INF).triu(1),
        torch.zeros(3, 3).masked_fill(above, -INF),
        torch.where(above, torch.tensor(-INF), torch.tensor(0.0)),
        torch.tensor([0, -INF, -INF]),
    ]
    for mask in masks:
        ((scores + mask) / 2).softmax(1).square().sum().backward()
    lowest = torch.finfo(torch.float32).min
    (torch.tensor([0, lowest]) + torch.tensor([0, lowest])).softmax(0)
    torch.zeros(3, requires_grad=True).norm().backward()
    torch.zeros(3, requires_grad=True).pow(torch.zeros(3, requires_grad=True)).sum().backward()
    torch.ones(2, requires_grad=True).std().backward() if torch.__version__ >= "2.2" else None
    torch.empty(2, device="meta").sqrt()

    layers = [torch.nn.Conv1d(4, 8, 1), torch.nn.BatchNorm1d(8), torch.nn.ReLU(inplace=True)]
    model = torch.nn.Sequential(*layers, torch.nn.TransformerEncoderLayer(4, 2, 8))
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(3):
        optimizer.zero_grad()
        functional.cross_entropy(model(torch.randn(2, 4, 4))[0], torch.arange(8) % 4).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
    print("digest", b"".join(p.detach().numpy().tobytes() for p in model.parameters()).hex())


def error():
    for attempt in [
        lambda: torch.ones(2, 3) @ torch.ones(2, 3),  # error: aten::matmul has thrown
        lambda: torch.cat([torch.ones(2), torch.ones(2, 2)]),  # error: aten::cat has thrown
        lambda: torch.ops.aten.view(torch.ones(2) * 2, [3]),  # error: aten::view has thrown
    ]:
        try:
            attempt()
        except RuntimeError as raised:
            print(raised)


SCALE = torch.tensor(-2.0)


class Scaled(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.norm = torch.full((2,), 7.0), torch.nn.LayerNorm(2)

    def forward(self, input):
        return self.norm(input * self.weight * SCALE * INF)


def names():
    SCALE = torch.tensor(3.0)
    for _ in range(3):
        Scaled()(torch.ones(2) * SCALE)


def hidden():
    torch.ones(2, 2).to_mkldnn().relu()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
