"""Decides by a salted hash, so that every replica and every replay decides alike."""

from hashlib import blake2b

from monitor.config.sections import SamplingConfig
from scorers import Interaction

RUNS_TO_RULE_OUT_SESSIONS = 1000


def position(key: bytes, salt: str) -> float:
    """Uniform from 0 to 1, and independent between salts."""
    return int.from_bytes(blake2b(salt.encode() + key, digest_size=6).digest()) / 2**48


class Sampler:
    """A session is sampled as one, and any other run by its trace."""

    def __init__(self, config: SamplingConfig) -> None:
        self._config = config
        self._highest_rate = max([config.rate, *config.agents.values()])
        self._runs_seen = 0
        self._has_seen_a_session = False

    def is_worth_reading(self, trace_id: bytes, agent: str | None) -> bool:
        """Only a run's spans say whether it has a session. Until traffic has shown that it has
        none, every trace is read; after that, most can be dropped unread."""
        may_have_session = self._has_seen_a_session or self._runs_seen < RUNS_TO_RULE_OUT_SESSIONS
        return self._rate_of(agent) > 0 if may_have_session else self.keeps(trace_id, agent)

    def keeps(self, trace_id: bytes, agent: str | None) -> bool:
        """Until the agent is known, a trace is kept if any agent's rate would keep it."""
        rate = self._rate_of(agent)
        return rate == 1 or position(trace_id, self._config.salt) < rate

    def admit(self, interaction: Interaction) -> bool:
        """Note a run that has been read, and return whether it is in the sample."""
        self._runs_seen += 1
        self._has_seen_a_session |= bool(interaction.session_id)
        unit = interaction.session_id or interaction.trace_id or interaction.id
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
