"""Makes a tiny random model of each family, has the trainer write it, and notes what Transformers expects next."""

import json
import sys
from pathlib import Path

import torch
from base_model import load_tokenizer
from main import main
from transformers import AutoConfig, AutoModelForCausalLM

tokenizer = load_tokenizer(sys.argv[1])
shape = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "initializer_range": 0.2}
heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": len(tokenizer) + 8}
stretch = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 32}
families = {
    "llama": {"rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, **stretch}},
    "qwen2": {"tie_word_embeddings": True},
    "qwen3": {"head_dim": 32},
}
tokens = tokenizer.encode("Où est la commande 4521? " * 4)
expected = {}
for family, own in families.items():
    torch.manual_seed(1)
    config = AutoConfig.for_model(family, max_position_embeddings=256, **shape, **heads, **own)
    model = AutoModelForCausalLM.from_config(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(family)
    tokenizer.save_pretrained(family)
    main(family, "llama.cpp", f"{family}-out", max_length=256)
    best = model(torch.tensor([tokens])).logits[0, -1].log_softmax(-1).topk(3)
    expected[family] = dict(zip(best.indices.tolist(), best.values.tolist(), strict=True))

main("llama", "vllm", "vllm-out", max_length=256)
AutoModelForCausalLM.from_pretrained("vllm-out/model")
Path("expected.json").write_text(json.dumps({"text": tokenizer.decode(tokens), "tokens": tokens, "next": expected}))
