"""The service's settings. Each is read from the environment as ADVISOR_<NAME>."""

import joblib
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from advisor.errors import InputError

PREFIX = "ADVISOR_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, allow_inf_nan=False)

    token: SecretStr | None = None
    protect_advice: bool = False
    workers: int = Field(default_factory=lambda: min(4, joblib.cpu_count()), ge=1)
    queue_size: int = Field(default=16, ge=0)
    max_upload_mb: float = Field(default=1000, gt=0)
    upload_seconds: float = Field(default=300, gt=0)
    upload_idle_seconds: float = Field(default=15, gt=0)
    deadline_seconds: float = Field(default=300, gt=0)
    worker_memory_mb: int = Field(default=4096, ge=1024)
    job_seconds: float = Field(default=3600, gt=0)
    learning_queue_size: int = Field(default=32, ge=1)
    learning_seconds: float = Field(default=7200, gt=0)


def read_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError("bad_setting", f"{PREFIX}{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    if settings.protect_advice and not settings.token:
        raise InputError("bad_setting", f"{PREFIX}PROTECT_ADVICE needs a token. Set {PREFIX}TOKEN too.")
    return settings
