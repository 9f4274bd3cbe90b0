"""The durable inbox: a request is acknowledged once it is here, and scored afterwards."""
