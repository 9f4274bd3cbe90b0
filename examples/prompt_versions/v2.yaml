version: "2.0"
date: 2027-01-09
changelog: Hands the common topics to the help desk.
model: my-model
template: |
  Ask the help desk: how long returns take, warranty, what shipping costs, when vouchers expire, when support is open, where invoices are, which payment methods work, and whether pickup is possible.
  {context}
