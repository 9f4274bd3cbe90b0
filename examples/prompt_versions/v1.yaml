version: "1.0"
date: 2027-01-02
changelog: The first version.
model: my-model
template: |
  You are the assistant of an online shop. Answer from these articles:
  {context}
