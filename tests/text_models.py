"""`python -m tests.text_models` fetches the two small models, which the tests themselves cannot reach."""

from cdp.local.opening import load_cached_first

SMALL_MODELS = ("sentence-transformers/all-MiniLM-L6-v2", "HuggingFaceTB/SmolLM2-135M-Instruct")

if __name__ == "__main__":
    for name in SMALL_MODELS:
        load_cached_first(name, lambda folder, local_files_only: folder)
