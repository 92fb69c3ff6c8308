"""The Python model of docs/checking-a-port.md. It writes two files to the current directory."""

import shutil

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel

NAME = "sentence-transformers/all-MiniLM-L6-v2"
shutil.copy(hf_hub_download(NAME, "model.safetensors"), "model.safetensors")
model = AutoModel.from_pretrained(NAME)
tokens = torch.tensor([[101, 2054, 2003, 1037, 23435, 1029, 102]])

seen = {}
attention = model.encoder.layer[0].attention.self
model.embeddings.register_forward_hook(lambda _, __, y: seen.update(x=y))
attention.register_forward_hook(lambda _, __, y: seen.update(out=y[0]))
model(tokens)
torch.save(seen, "ref.pt")
