"""Starting points for the config file: each vendor's cheap current model, with the least thinking."""

from typing import Any

_LOCAL = {
    "prices": {"input": 0, "output": 0},  # applies only while the address is local
    "temperature": 0.2,  # at a server's default, a small model invents events and quotes
}
_NO_EFFORT = {"reasoning_effort": "none"}
_NO_THINKING = {"thinking": {"type": "disabled"}}
_NO_TEMPLATE_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}

# Each is an [endpoint] table. What one lacks of base_url and model, only its user can know.
PRESETS: dict[str, dict[str, Any]] = {
    "openai": {
        "base_url": "https://api.openai.com/v1",
        "model": "gpt-6-luna",
        "key_variable": "OPENAI_API_KEY",
        "extra_body": _NO_EFFORT,
    },
    "azure": {"key_variable": "AZURE_OPENAI_API_KEY", "extra_body": _NO_EFFORT},
    "deepseek": {
        "base_url": "https://api.deepseek.com",
        "model": "deepseek-flash",
        "key_variable": "DEEPSEEK_API_KEY",
        "extra_body": _NO_THINKING,
    },
    "qwen": {
        "base_url": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "model": "qwen3.8-flash",
        "key_variable": "DASHSCOPE_API_KEY",
        "extra_body": {"enable_thinking": False},
    },
    "openrouter": {
        "base_url": "https://openrouter.ai/api/v1",
        "model": "openai/gpt-6-luna",
        "key_variable": "OPENROUTER_API_KEY",
        "extra_body": _NO_EFFORT,
    },
    "gemini": {
        "base_url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "model": "gemini-3.5-flash-lite",
        "key_variable": "GEMINI_API_KEY",
        "extra_body": {"reasoning_effort": "low"},  # the least that Gemini's larger models accept too
    },
    "anthropic": {
        "base_url": "https://api.anthropic.com/v1",
        "model": "claude-haiku-5-5",
        "key_variable": "ANTHROPIC_API_KEY",
        "extra_body": _NO_THINKING,
    },
    "ollama": {"base_url": "http://localhost:11434/v1", "extra_body": _NO_EFFORT, **_LOCAL},
    "llama.cpp": {"base_url": "http://localhost:8080/v1", "extra_body": _NO_TEMPLATE_THINKING, **_LOCAL},
    "vllm": {"base_url": "http://localhost:8000/v1", "extra_body": _NO_TEMPLATE_THINKING, **_LOCAL},
    "lm-studio": {"base_url": "http://localhost:1234/v1", **_LOCAL},
}
