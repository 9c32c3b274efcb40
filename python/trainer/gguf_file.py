"""Writes a model as the one file that llama.cpp serves, with 8 bits to a weight."""

import json
import math
from pathlib import Path

import gguf
import torch
from gguf import GGMLQuantizationType as Kind
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from events import UnfitError

FAMILIES = {"llama": gguf.MODEL_ARCH.LLAMA, "qwen2": gguf.MODEL_ARCH.QWEN2, "qwen3": gguf.MODEL_ARCH.QWEN3}
Q8_BLOCK = 32
# llama.cpp's names for how text is cut before merging, by what tells them apart in a tokenizer's own file.
SPLITTERS = {
    '"individual_digits": true': "smollm",
    r"|\\p{N}{1,3}|": "llama-bpe",
    r"|\\p{N}|": "qwen2",
    '"use_regex": true': "gpt-2",
}


def splitter_of(tokenizer: PreTrainedTokenizerBase) -> str | None:
    steps = json.dumps(json.loads(tokenizer.backend_tokenizer.to_str())["pre_tokenizer"])
    return next((name for sign, name in SPLITTERS.items() if sign in steps and "ByteLevel" in steps), None)


def require_writable(config: PreTrainedConfig, tokenizer: PreTrainedTokenizerBase) -> None:
    is_known = config.model_type in FAMILIES and config.rope_parameters["rope_type"] in ("default", "llama3")
    if not is_known or splitter_of(tokenizer) is None:
        raise UnfitError("only SmolLM2, Llama 3, Qwen2 and Qwen3 can be written for llama.cpp; use --server vllm")


def head_size(config: PreTrainedConfig) -> int:
    return int(getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads)


def add_shape(writer: gguf.GGUFWriter, config: PreTrainedConfig) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size(config))
    writer.add_value_length(head_size(config))
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)


def add_vocabulary(writer: gguf.GGUFWriter, tokenizer: PreTrainedTokenizerBase, size: int) -> None:
    names = {number: name for name, number in tokenizer.get_vocab().items()}
    added = tokenizer.added_tokens_decoder

    def kind_of(number: int) -> gguf.TokenType:
        if number in added:
            return gguf.TokenType.CONTROL if added[number].special else gguf.TokenType.USER_DEFINED
        return gguf.TokenType.NORMAL if number in names else gguf.TokenType.UNUSED

    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter_of(tokenizer) or "default")
    writer.add_token_list([names.get(number, f"[unused {number}]") for number in range(size)])
    writer.add_token_types([kind_of(number) for number in range(size)])
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    if tokenizer.bos_token_id is not None:
        writer.add_bos_token_id(tokenizer.bos_token_id)
    # The template writes it where the model wants one, as it did in training.
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.get_chat_template(tools=[]))


def interleaved(weight: torch.Tensor, size: int) -> torch.Tensor:
    """Transformers rotates a head's two halves against each other, and llama.cpp's Llama rotates neighbours."""
    return weight.unflatten(0, (-1, 2, size // 2)).transpose(1, 2).flatten(0, 2)


def add_weights(writer: gguf.GGUFWriter, model: PreTrainedModel) -> None:
    config, size = model.config, head_size(model.config)
    names = gguf.get_tensor_name_map(FAMILIES[config.model_type], config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weight = parameter.detach().cpu()
        if config.model_type == "llama" and name.split(".")[-2] in ("q_proj", "k_proj"):
            weight = interleaved(weight, size)
        kind = Kind.Q8_0 if weight.ndim > 1 and weight.shape[-1] % Q8_BLOCK == 0 else Kind.F32
        stored = gguf.quantize(weight.float().numpy(), kind)
        writer.add_tensor(str(names.get_name(name, try_suffixes=(".weight", ".bias"))), stored, raw_dtype=kind)
    if config.rope_parameters["rope_type"] == "llama3":
        # llama.cpp wants how much each frequency is slowed down.
        plain = torch.exp(-math.log(config.rope_parameters["rope_theta"]) * torch.arange(0, size, 2) / size)
        writer.add_tensor("rope_freqs.weight", (plain / model.model.rotary_emb.inv_freq.cpu().float()).numpy())


def write_gguf(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, path: Path) -> None:
    writer = gguf.GGUFWriter(path, model.config.model_type)
    add_shape(writer, model.config)
    add_vocabulary(writer, tokenizer, model.config.vocab_size)
    add_weights(writer, model)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
