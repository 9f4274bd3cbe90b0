# The monitor's config under Compose. Every key is in docs/config.md.
server:
  public_url: http://localhost:4318
sampling:
  rate: 1.0
