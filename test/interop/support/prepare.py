"""Has TRL's trainers prepare each export in a folder, and writes what they would train on to prepared.json."""

import json
import sys
from pathlib import Path

from datasets import Features, Json, List, Value, load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, KTOConfig, KTOTrainer, SFTConfig, SFTTrainer

base, folder = sys.argv[1], Path.cwd()
common = {"output_dir": "unused", "use_cpu": True, "bf16": False, "report_to": "none", "max_length": 8192}
tokenizer = AutoTokenizer.from_pretrained(base)
tokenizer.chat_template = Path(__file__).with_name("chatml-generation.jinja").read_text(encoding="utf-8")
features = Features(prompt=List(Json()), completion=List(Json()), tools=List(Json()), trajectory_id=Value("string"))
examples = load_dataset("json", data_files="trl-sft.jsonl", features=features, split="train")
config = SFTConfig(**{**common, "max_length": None}, assistant_only_loss=True)
sft = SFTTrainer(base, config, train_dataset=examples, processing_class=tokenizer)
reference = AutoModelForCausalLM.from_pretrained(base)


def prepared(trainer_class, config_class, name):
    # Loaded with no schema, as TRL's manual does it.
    rows = load_dataset("json", data_files=str(folder / f"{name}.jsonl"), split="train")
    config = config_class(**common)
    trainer = trainer_class(sft.model, reference, args=config, train_dataset=rows, processing_class=tokenizer)
    return trainer.train_dataset


def texts(row, *parts):
    return {part: tokenizer.decode(row[f"{part}_ids"]) for part in parts}


result = {
    "sft": [
        {
            "seen": tokenizer.decode(row["input_ids"]),
            "learned": tokenizer.decode([token for token in row["labels"] if token != -100]),
        }
        for row in sft.train_dataset
    ],
    "preference": [
        texts(row, "prompt", "chosen", "rejected") for row in prepared(DPOTrainer, DPOConfig, "trl-preference")
    ],
    "unpaired": [
        {**texts(row, "prompt", "completion"), "label": row["label"]}
        for row in prepared(KTOTrainer, KTOConfig, "trl-unpaired")
    ],
}
(folder / "prepared.json").write_text(json.dumps(result))
