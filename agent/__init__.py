"""deskvoice: an offline voice appliance."""
