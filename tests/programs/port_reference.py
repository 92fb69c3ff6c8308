"""The Python model of docs/checking-a-port.md."""

import numpy as np
import torch

x = (torch.arange(24) ** 2 % 11).float().reshape(3, 8)
np.save("x.npy", x)
np.save("centred.npy", x - x.mean(1, keepdim=True))
np.save("out.npy", torch.nn.functional.layer_norm(x, [8]))
