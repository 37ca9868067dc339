"""Sends a customer's message to the team whose description is nearest in meaning."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
TEAMS = {
    "billing": "payments, invoices, prices and refunds",
    "delivery": "shipping, parcels and couriers",
    "account": "passwords, signing in and profile settings",
}

tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.no_padding()
network = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))


def embedding(text: str) -> np.ndarray:
    ids = np.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = network.run(None, inputs)[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


DESCRIPTIONS = {name: embedding(about) for name, about in TEAMS.items()}


def team(message: str) -> str:
    meaning = embedding(message)
    return max(DESCRIPTIONS, key=lambda name: DESCRIPTIONS[name] @ meaning)
