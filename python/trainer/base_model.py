"""Loads the model that training starts from."""

from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from trl.chat_template_utils import supports_tool_calling

from events import UnfitError


def has_fast_bfloat16() -> bool:
    return bool(torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False))


def load_tokenizer(base: str) -> PreTrainedTokenizerBase:
    """Many small models have a chat template that drops tool calls without a word."""
    tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False)
    if tokenizer.chat_template and supports_tool_calling(tokenizer):
        return tokenizer
    if "<|im_start|>" not in tokenizer.get_vocab():
        raise UnfitError(f"the chat template of {base} cannot show tool calls; choose another model")
    tokenizer.chat_template = Path(__file__).with_name("chatml-tools.jinja").read_text(encoding="utf-8")
    return tokenizer


def load_model(base: str) -> PreTrainedModel:
    """Neither a repository's own code nor its pickles are run."""
    dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
    return AutoModelForCausalLM.from_pretrained(base, dtype=dtype, use_safetensors=True, trust_remote_code=False)
