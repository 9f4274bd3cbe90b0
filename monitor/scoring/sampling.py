"""Decides by a salted hash, so that every replica and every replay decides alike."""

from hashlib import blake2b

from monitor.config.sections import SamplingConfig
from scorers import Interaction


def position(key: bytes, salt: str) -> float:
    """Uniform from 0 to 1, and independent between salts."""
    return int.from_bytes(blake2b(salt.encode() + key, digest_size=6).digest()) / 2**48


class Sampler:
    def __init__(self, config: SamplingConfig) -> None:
        self._config = config
        self._highest_rate = max([config.rate, *config.agents.values()])

    def keeps(self, trace_id: bytes, agent: str | None) -> bool:
        """Until the agent is known, a trace is kept if any agent's rate would keep it."""
        config = self._config
        rate = self._highest_rate if agent is None else config.agents.get(agent, config.rate)
        return rate == 1 or position(trace_id, config.salt) < rate

    def keeps_record(self, interaction: Interaction) -> bool:
        unit = interaction.session_id or interaction.trace_id or interaction.id
        return self.keeps(sampling_key(unit), interaction.agent)


def sampling_key(identifier: str) -> bytes:
    """A trace id in hex is sampled as its spans would be."""
    try:
        return bytes.fromhex(identifier)
    except ValueError:
        return identifier.encode()
