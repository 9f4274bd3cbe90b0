"""Who may send data, and who may read and review it."""

from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, model_validator

from monitor.config.base import Section

Role = Literal["viewer", "reviewer"]
MAX_NAME = 100


class Person(NamedTuple):
    name: str
    role: Role
    is_named: bool = True
    """False where several people may be behind the name."""


ANONYMOUS = Person("anonymous", "reviewer", is_named=False)
READ_TOKEN = Person("read token", "reviewer", is_named=False)


def _trimmed(token: SecretStr) -> SecretStr:
    """A token read from a file often ends in a line break."""
    if not (text := token.get_secret_value().strip()):
        raise ValueError("a token must not be blank")
    return SecretStr(text)


def _proxy_address(text: str) -> str:
    if ip_network(text).prefixlen == 0:
        raise ValueError("this would let anybody name themselves: give the proxy's own address")
    return text


Token = Annotated[SecretStr, AfterValidator(_trimmed)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[Trimmed, StringConstraints(max_length=MAX_NAME, pattern=r"^[^\x00-\x1f]+$")]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]


class NamedToken(Section):
    token: Token
    """A bearer token for the API, and a password for the pages."""
    role: Role = "viewer"
    """A `viewer` reads. A `reviewer` also decides and rates."""


class ProxyConfig(Section):
    header: HeaderName
    """The header in which a sign-in proxy names the person, such as `X-Forwarded-Email`."""
    addresses: Annotated[
        list[Annotated[Trimmed, AfterValidator(_proxy_address)]], Field(min_length=1)
    ]
    """The addresses or networks that the proxy connects from. From others, the header is
    ignored."""
    role: Role = "viewer"
    """The role of everybody whom the proxy lets in."""
    reviewers: list[Trimmed] = []
    """People who are reviewers whatever `role` is, as the header names them, in any case."""
    groups_header: HeaderName | None = None
    """The header with the person's groups, between commas, such as `X-Forwarded-Groups`."""
    reviewer_groups: list[Trimmed] = []
    """Groups whose members are reviewers."""

    @cached_property
    def networks(self) -> list[IPv4Network | IPv6Network]:
        return list(map(ip_network, self.addresses))

    @model_validator(mode="after")
    def _can_find_groups(self) -> Self:
        if self.reviewer_groups and self.groups_header is None:
            raise ValueError("reviewer_groups needs groups_header, such as X-Forwarded-Groups")
        return self


class AuthConfig(Section):
    ingest_token: Token | None = None
    """The bearer token for sending data. It reads nothing."""
    read_token: Token | None = None
    """A shared bearer token for the API, and password for the pages, with a reviewer's rights."""
    tokens: dict[Name, NamedToken] = {}
    """A token for each person or program, by the name under which its decisions are recorded."""
    proxy: ProxyConfig | None = None

    @cached_property
    def token_holders(self) -> list[tuple[bytes, Person]]:
        """Each token that reads, and whose it is."""
        held = [(one.token, Person(name, one.role)) for name, one in self.tokens.items()]
        if self.read_token is not None:
            held.append((self.read_token, READ_TOKEN))
        return [(token.get_secret_value().encode(), person) for token, person in held]

    @model_validator(mode="after")
    def _guards_both_or_neither(self) -> Self:
        if (self.ingest_token is not None) != bool(self.token_holders or self.proxy):
            raise ValueError(
                "set both ingest_token and read_token, or neither; "
                "tokens or proxy can take the place of read_token"
            )
        every = {"ingest_token": self.ingest_token, "read_token": self.read_token}
        every |= {f"tokens.{name}": one.token for name, one in self.tokens.items()}
        first_use: dict[SecretStr, str] = {}
        for name, token in every.items():
            if token is not None and first_use.setdefault(token, name) != name:
                raise ValueError(f"{first_use[token]} and {name} must differ")
        return self
