"""Prints the list of models that vis is built with. `scripts/update-models` runs it.

litellm has the ids, the limits and prices. genai-prices is earlier with new models, and has the price changes that
are announced for a later day.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from importlib import metadata
from typing import Any

from genai_prices.data import providers

Json = dict[str, Any]

# Each provider's name in vis, in litellm and in genai-prices.
PROVIDERS = [
    ("anthropic", "anthropic", "anthropic"),
    ("deepseek", "deepseek", "deepseek"),
    ("gemini", "gemini", "google"),
    ("groq", "groq", "groq"),
    ("mistral", "mistral", "mistral"),
    ("openai", "openai", "openai"),
    ("openrouter", "openrouter", "openrouter"),
    ("together", "together_ai", "together"),
    ("xai", "xai", "x-ai"),
]
# Each cloud's name in vis, and the keys in litellm of its models of Anthropic and OpenAI. The group is the model's id.
CLOUDS = [
    ("azure", r"azure/((?:gpt-[4-9]|o\d)[^/]*)"),
    ("azure", r"azure_ai/(claude-[^/]*)"),
    ("bedrock", r"bedrock_mantle/((?:anthropic\.claude|openai\.gpt-\d)[^/]*)"),
    ("vertex", r"vertex_ai/(claude-[^/]*)"),
]
# Each rate's name in vis and in litellm. genai-prices has the first with `_mtok`.
RATES = [
    ("input", "input_cost_per_token"),
    ("cache_read", "cache_read_input_token_cost"),
    ("cache_write", "cache_creation_input_token_cost"),
    ("output", "output_cost_per_token"),
]
# What is no model that one can name and give a task to.
NO_AGENT = re.compile(r"^ft:|^together-ai-|audio|realtime|transcribe|tts|image|embed|lyria|guard|moderation|container")


def number(value: Any) -> float:
    rounded = round(float(value), 6)
    return int(rounded) if rounded.is_integer() else rounded


def priced(rates: dict[str, Any], tiers: list[tuple[int, Any, Any]]) -> Json:
    """`tiers` has the tokens above which another input and output rate apply."""
    if rates["input"] is None or rates["output"] is None:
        return {}
    # A cache rate of zero stands for none.
    price = {name: number(rate) for name, rate in rates.items() if rate or name in ("input", "output")}
    factors = [
        {
            "above": above,
            "input_factor": number(float(input_rate) / price["input"]),
            "output_factor": number(float(output_rate) / price["output"]),
        }
        for above, input_rate, output_rate in tiers
        if price["input"] and price["output"]
    ]
    return {"price": price} | ({"tiers": factors} if factors else {})


def litellm_price(model: Json) -> Json:
    def rate(key: str) -> float | None:
        return None if key not in model else float(model[key]) * 1e6

    marks = [match for key in model if (match := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key))]
    tiers = [
        (int(mark[2]) * 1000, rate(mark[0]), rate(f"output_cost_per_token{mark[1]}") or rate("output_cost_per_token"))
        for mark in marks
    ]
    return priced({name: rate(key) for name, key in RATES}, tiers)


def genai_price(model: Any, day: date) -> Json:
    """The highest of the day, so that a limit on cost holds at any hour."""

    def base(rate: Any) -> Any:
        return getattr(rate, "base", rate)

    def above(rate: Any, start: int) -> Any:
        return next((tier.price for tier in getattr(rate, "tiers", []) if tier.start == start), base(rate))

    hourly = (model.get_prices(datetime.combine(day, time(hour), UTC)) for hour in range(24))
    prices = max(hourly, key=lambda prices: base(prices.input_mtok) or 0)
    starts = [tier.start for tier in getattr(prices.input_mtok, "tiers", [])]
    tiers = [(start, above(prices.input_mtok, start), above(prices.output_mtok, start)) for start in starts]
    return priced({name: base(getattr(prices, f"{name}_mtok")) for name, _ in RATES}, tiers)


def coming_changes(model: Any, today: date) -> list[date]:
    conditional = model.prices if isinstance(model.prices, list) else []
    days = {getattr(price.constraint, "start_date", today) for price in conditional}
    return sorted(day for day in days if day > today)


def limits_of(model: Json, other_window: int | None = None) -> Json:
    window = model.get("max_input_tokens") or other_window
    output = model.get("max_output_tokens")
    # litellm repeats the window where it knows no limit on the output.
    limits = {"context_window": window, "max_output_tokens": output if output != window else None}
    return {name: int(limit) for name, limit in limits.items() if limit}


def cloud_rows(models: dict[str, Json]) -> Iterator[tuple[str, str, Json]]:
    for name, pattern in CLOUDS:
        for key, model in models.items():
            match = re.fullmatch(pattern, key)
            if match and not NO_AGENT.search(key) and (price := litellm_price(model)):
                yield f"{name}/{match[1]}", "", limits_of(model) | price


def rows(listed: dict[str, Json], provider: Any, today: date) -> Iterator[tuple[str, str, Json]]:
    """Each model's id, the first day of the row if that is yet to come, and its entry."""
    known = {model_id.lower() for model_id in listed}
    newer = [model.id for model in provider.models if model.context_window and model.id.lower() not in known]
    # Google's also has the models of others that Vertex serves, which the Gemini API does not.
    newer = [model_id for model_id in newer if provider.id != "google" or model_id.startswith("gem")]
    for model_id in [*listed, *newer]:
        own, other = listed.get(model_id, {}), provider.find_model(model_id.lower())
        limits = limits_of(own, getattr(other, "context_window", None))
        price = litellm_price(own)
        other_price = genai_price(other, today) if other else {}
        # genai-prices also matches by the start of an id, which may find another model.
        is_same = other_price and (other.id.lower() == model_id.lower() or other_price["price"] == price.get("price"))
        if NO_AGENT.search(model_id.lower()) or not (is_same or price):
            continue
        yield model_id, "", limits | (other_price if is_same else price)
        for day in coming_changes(other, today) if is_same else []:
            yield model_id, day.isoformat(), limits | genai_price(other, day)


def main() -> None:
    today = datetime.now(UTC).date()
    data = metadata.distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    everything = json.loads(data.read_text())
    models = {key: model for key, model in everything.items() if model.get("mode") in ("chat", "responses")}
    found = list(cloud_rows(models))
    for name, in_litellm, in_genai in PROVIDERS:
        listed = {
            key.removeprefix(f"{in_litellm}/"): model
            for key, model in models.items()
            if model.get("litellm_provider") == in_litellm
        }
        provider = next(provider for provider in providers if provider.id == in_genai)
        found += [(f"{name}/{model_id}", day, entry) for model_id, day, entry in rows(listed, provider, today)]
    lines = [f"{name}\t{first_day}\t{json.dumps(entry, separators=(',', ':'))}" for name, first_day, entry in found]
    sources = " and ".join(f"{package} {metadata.version(package)}" for package in ("litellm", "genai-prices"))
    print(f"# Written by scripts/update-models on {today}, from the data of {sources} (both MIT).")
    print(*sorted(lines), sep="\n")


if __name__ == "__main__":
    main()
