"""What each vendor says about children's text, for the admin who connects it."""

_OWN_SERVER = "Students' text goes only to this server, so whoever runs it decides what is kept."

DATA_RULES = {
    "openai": (
        "OpenAI is asked not to store requests, but still keeps them for 30 days to look for abuse. "
        "Its guidance for under-18s asks for zero data retention, which you arrange with OpenAI, "
        "before any personal data of children under 13 is sent."
    ),
    "azure": (
        "Your agreement with Microsoft decides what is kept. Azure's default filter blocks text about "
        "self-harm: such a response is left unscored, and flagged for a teacher to read."
    ),
    "anthropic": (
        "Anthropic's terms decide what is kept, and what a product for under-18s must do. "
        "It does not mean its OpenAI-compatible address for production use."
    ),
    "gemini": (
        "Gemini's terms forbid its use in a service that is likely to be used by under-18s. "
        "Do not connect it for school students."
    ),
    "openrouter": (
        "OpenRouter passes text on to other hosts. Every call tells it to use only hosts that do not "
        "collect data, so a model with no such host will not answer."
    ),
    "ollama": (
        "Most models run on this server. Those whose names end in “cloud” run on Ollama's own computers, "
        "so students' text leaves yours. They are offered only if you name them."
    ),
    "vllm": _OWN_SERVER,
    "llamacpp": _OWN_SERVER,
    "compatible": "Students' text goes to whoever runs this address. Check their terms on children.",
}
