"""The Python half of `spanwheel train`. It does the one job that its argument describes, in JSON."""

import json
import shutil
import sys
from pathlib import Path

import torch
from transformers import AutoConfig

from base_model import load_model, load_tokenizer
from events import UnfitError, tell
from examples import read_examples
from fit import Recipe, fit, with_adapter
from gguf_file import require_writable, write_gguf


def main(base: str, server: str, out: str, training: dict[str, str] | None = None, **options: float) -> None:
    """Writes the model into `out`, after one round of training if `training` names its files."""
    config, tokenizer = AutoConfig.from_pretrained(base, trust_remote_code=False), load_tokenizer(base)
    if server == "llama.cpp":
        require_writable(config, tokenizer)
    context = int(getattr(config.get_text_config(), "max_position_embeddings", options["max_length"]))
    tell("model", context=context, device=torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU")
    model, folder = load_model(base), Path(out)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    if training:
        examples = read_examples(Path(training["examples"]), tokenizer, min(context, int(options["max_length"])))
        tell("examples", left_out=examples.left_out)
        if not (examples.demonstrations or examples.preferences):
            raise UnfitError("every example is too long for --max-length or the model, or is refused by its template")
        recipe = Recipe(options["epochs"], options["learning_rate"], int(options["batch_size"]), int(options["seed"]))
        adapted = with_adapter(model, training.get("earlier"), recipe.seed)
        fit(adapted, tokenizer, examples, recipe, Path(training["checkpoints"]))
        tell("saving")
        adapted.save_pretrained(str(folder / "adapter"), selected_adapters=["default"])
        model = adapted.merge_and_unload(adapter_names=["default"])

    if server == "llama.cpp":
        write_gguf(model, tokenizer, folder / "model.gguf")
    else:
        model.save_pretrained(folder / "model")
        tokenizer.save_pretrained(folder / "model")


if __name__ == "__main__":
    try:
        main(**json.loads(sys.argv[1]))
    except (UnfitError, OSError, torch.OutOfMemoryError) as error:
        tell("error", message=str(error))
        sys.exit(1)
