"""One round of LoRA training: on demonstrations, then on preferences."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PreTrainedModel, PreTrainedTokenizerBase, Trainer, TrainerCallback, TrainerState, set_seed
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from base_model import has_fast_bfloat16
from events import UnfitError, tell
from examples import Examples

RANK = 16
MAX_LOSSES = 100
MAX_CHECKPOINTS = 10
WHOLE = "whole"
# Preferences push a model further than demonstrations at the same rate.
PREFERENCE_RATE = 0.1


@dataclass
class Recipe:
    epochs: float
    learning_rate: float
    batch_size: int
    seed: int


class Reporter(TrainerCallback):
    def __init__(self, method: str, folder: Path) -> None:
        self.method, self.folder = method, folder

    def on_save(self, args: object, state: TrainerState, control: object, **_: object) -> None:
        (self.folder / f"checkpoint-{state.global_step}" / WHOLE).touch()

    def on_train_begin(self, args: object, state: TrainerState, control: object, **_: object) -> None:
        tell("begin", method=self.method, step=state.global_step, steps=state.max_steps)

    def on_step_end(self, args: object, state: TrainerState, control: object, **_: object) -> None:
        tell("step", method=self.method, step=state.global_step, steps=state.max_steps)

    def on_log(self, args: object, state: TrainerState, control: object, logs: dict[str, float], **_: object) -> None:
        if "loss" not in logs:
            return
        if not math.isfinite(logs["loss"]):
            raise UnfitError("the loss is no longer a number; lower --learning-rate")
        tell("loss", method=self.method, step=state.global_step, loss=logs["loss"])


def with_adapter(model: PreTrainedModel, earlier: str | None, seed: int) -> PeftModel:
    if earlier:
        return PeftModel.from_pretrained(model, earlier, is_trainable=True)
    set_seed(seed)
    return get_peft_model(
        model, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
    )


def arguments(folder: Path, rows: int, recipe: Recipe, *, epochs: float, rate: float) -> dict[str, object]:
    steps = math.ceil(math.ceil(rows / recipe.batch_size) * epochs)
    has_gpu = torch.cuda.is_available()
    return {
        "output_dir": str(folder),
        "max_steps": steps,
        "learning_rate": rate,
        "warmup_steps": steps // 20,
        "seed": recipe.seed,
        "max_length": None,
        # One example at a time needs no padding, and the least memory.
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": recipe.batch_size,
        "bf16": has_fast_bfloat16(),
        "gradient_checkpointing": has_gpu,
        "dataloader_pin_memory": has_gpu,
        "logging_steps": math.ceil(steps / MAX_LOSSES),
        "logging_nan_inf_filter": False,
        "save_steps": math.ceil(steps / MAX_CHECKPOINTS),
        "save_total_limit": 2,
        "disable_tqdm": True,
        "report_to": "none",
    }


def resume(trainer: Trainer, method: str) -> None:
    """A kill can leave a checkpoint half written."""
    folder = Path(trainer.args.output_dir)
    for path in folder.glob("checkpoint-*"):
        if not (path / WHOLE).exists():
            shutil.rmtree(path)
    trainer.add_callback(Reporter(method, folder))
    trainer.train(resume_from_checkpoint=any(folder.glob("checkpoint-*")))


def fit(model: PeftModel, tokenizer: PreTrainedTokenizerBase, examples: Examples, recipe: Recipe, work: Path) -> None:
    if rows := examples.demonstrations:
        given = arguments(work / "sft", len(rows), recipe, epochs=recipe.epochs, rate=recipe.learning_rate)
        resume(SFTTrainer(model, SFTConfig(**given), None, Dataset.from_list(rows), None, tokenizer), "sft")
    if pairs := examples.preferences:
        given = arguments(work / "dpo", len(pairs), recipe, epochs=1, rate=recipe.learning_rate * PREFERENCE_RATE)
        # With the second loss, the chosen step must also become more likely, not just less unlikely than the other.
        config = DPOConfig(**given, loss_type=["sigmoid", "sft"])
        resume(
            DPOTrainer(model, args=config, train_dataset=Dataset.from_list(pairs), processing_class=tokenizer), "dpo"
        )
