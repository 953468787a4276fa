"""The same work on the bare SDK or on Inspect AI, with default settings. Prints how many came out right.

Run as a script, so that Inspect can live in an environment of its own: peers.py sdk|inspect URL < SHEET
"""

import asyncio
import os
import sys
from tempfile import TemporaryDirectory

PROMPT = "Does this explanation meet all of the criteria? Answer GRADE: C or GRADE: I."


async def with_sdk(url: str, rows: list[list[str]]) -> int:
    import openai

    # One wave for the usual set. For instant replies a narrow pool is quicker, and so the harder one to beat.
    room = asyncio.Semaphore(150 if len(rows) <= 150 else 16)
    client = openai.AsyncOpenAI(base_url=url, api_key="none")

    async def is_right(text: str, label: str) -> bool:
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": text}]
        async with room:
            reply = await client.chat.completions.create(model="stand-in", messages=messages)
        return reply.choices[0].message.content == f"GRADE: {label[0].upper()}"

    return (await asyncio.gather(*(is_right(*row) for row in rows), return_exceptions=True)).count(True)


def with_inspect(url: str, rows: list[list[str]]) -> int:
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import includes

    os.environ.update(LOCAL_BASE_URL=url, LOCAL_API_KEY="none")
    samples = [Sample(input=f"{PROMPT}\n{text}", target=f"GRADE: {label[0].upper()}") for text, label in rows]
    with TemporaryDirectory() as logs:
        task = inspect_ai.Task(dataset=samples, scorer=includes())
        [log] = inspect_ai.eval(task, model="openai-api/local/stand-in", log_dir=logs, display="none")
        return sum(score.value == "C" for each in log.samples or [] for score in (each.scores or {}).values())


if __name__ == "__main__":
    peer, address = sys.argv[1:]
    sheet = [line.split(",") for line in sys.stdin.read().splitlines()[1:]]
    print(asyncio.run(with_sdk(address, sheet)) if peer == "sdk" else with_inspect(address, sheet))
