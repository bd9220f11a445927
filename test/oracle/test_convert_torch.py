"""`convert` between files that PyTorch writes and files that the safetensors library reads."""

import numpy as np

from definition_support import needs_torch
from test_convert import ConvertTest, blocked


@needs_torch
class RealLibraries(ConvertTest):
    def test_a_checkpoint_becomes_a_safetensors(self):
        import torch
        from safetensors.torch import load_file
        base = torch.tensor(self.random.uniform(1, 9, (5, 7)))
        names = "bool uint8 int16 float8_e4m3fn float8_e5m2 float32 bfloat16 complex64 int64 float16".split()
        want = {name: base.to(getattr(torch, name)).T for name in names}
        want.update(scalar=base[1, 2], empty=base[:0], wide=base[:1].expand(300001, 7))
        torch.save({"model": want, "step": 3}, self.folder / "x.pt")
        got = load_file(self.convert("x.pt", "y.safetensors"))
        self.assertEqual(set(got), {f"model.{name}" for name in want})
        for name, tensor in want.items():
            self.assertEqual(got[f"model.{name}"].dtype, tensor.dtype)
            self.assertTrue(torch.equal(got[f"model.{name}"].to(torch.complex128), tensor.to(torch.complex128)), name)

    def test_a_stored_shape_saved_as_a_view(self):
        import torch
        array = self.noise((32, 48), "int16")[0]
        view = torch.tensor(array).reshape(2, 16, 3, 16).permute(2, 0, 1, 3)
        np.testing.assert_array_equal(view, blocked(array, "FRACTAL_NZ", 16))
        claim = "--from-format", "FRACTAL_NZ", "--shape", "20,40"
        torch.save(view, self.folder / "x.pt")
        self.assert_array(self.convert("x.pt", "y.npy", *claim), array[:20, :40])
        for axes in (1, 2), (2, 3):
            torch.save(view.transpose(*axes).contiguous().transpose(*axes), self.folder / "x.pt")
            self.refused("contiguous", "x.pt", "y.npy", *claim)
