"""`python -m tests.text_models` fetches the two small models, which the tests themselves cannot reach."""

from cdp.local.opening import PINS, load_cached_first

if __name__ == "__main__":
    for name in PINS:
        load_cached_first(name, lambda folder, local_files_only: folder)
