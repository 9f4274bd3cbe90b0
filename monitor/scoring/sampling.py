"""Decides by a salted hash, so that every replica and every replay decides alike."""

from hashlib import blake2b

from monitor.config.sections import SamplingConfig
from scorers import Interaction


def position(key: bytes, salt: str) -> float:
    """Uniform from 0 to 1, and independent between salts."""
    return int.from_bytes(blake2b(salt.encode() + key, digest_size=6).digest()) / 2**48


class Sampler:
    """By default a session is sampled as one, and any other run by its trace."""

    def __init__(self, config: SamplingConfig) -> None:
        self._config = config
        self._highest_rate = max([config.rate, *config.agents.values()])

    def is_worth_reading(self, trace_id: bytes, agent: str | None) -> bool:
        """Any span may name the session, and the root comes last, so a trace can be dropped
        by its id only if sessions have no say."""
        if self._config.by == "session":
            return self._rate_of(agent) > 0
        return self.keeps(trace_id, agent)

    @property
    def drops_sessions(self) -> bool:
        return self._config.by == "session" and self._highest_rate < 1

    def may_keep_session(self, session_id: str) -> bool:
        return self.keeps(sampling_key(session_id), None)

    def keeps(self, key: bytes, agent: str | None) -> bool:
        """Until the agent is known, a key is kept if any agent's rate would keep it."""
        rate = self._rate_of(agent)
        return rate == 1 or position(key, self._config.salt) < rate

    def admit(self, interaction: Interaction) -> bool:
        """Whether a run that has been read is in the sample."""
        session_id = interaction.session_id if self._config.by == "session" else None
        unit = session_id or interaction.trace_id or interaction.id
        return self.keeps(sampling_key(unit), interaction.agent)

    def _rate_of(self, agent: str | None) -> float:
        config = self._config
        return self._highest_rate if agent is None else config.agents.get(agent, config.rate)


def sampling_key(identifier: str) -> bytes:
    """A trace id in hex is sampled as its spans would be."""
    try:
        return bytes.fromhex(identifier)
    except ValueError:
        return identifier.encode()
