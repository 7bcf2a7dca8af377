"""Events by HTTP POST, signed as the Standard Webhooks specification says."""

import json
import re
import time
from datetime import UTC, datetime

import httpx2
import standardwebhooks

from thermogait.service.errors import UserError
from thermogait.service.settings.sinks import Webhook
from thermogait.service.sinks.courier import STALE, Sink
from thermogait.service.site import Site
from thermogait.service.store.events import Event, EventLog, happened_at, kind_of

TIMEOUT = 15.0  # seconds
SHORTEST_SECRET = 32  # characters of base64, which is the 24 bytes that the specification asks for


class WebhookSink(Sink):
    def __init__(self, site: Site, webhook: Webhook) -> None:
        self._site, self._webhook = site, webhook
        self._client = httpx2.Client(timeout=TIMEOUT)

    def deliver(self, event: Event, log: EventLog) -> None:
        if kind_of(event) not in self._webhook.on:
            return
        body = json.dumps(event | {"stale": time.time() - happened_at(event) > STALE})
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/cloudevents+json",
            "webhook-id": event["id"],
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer(self._site, self._webhook).sign(event["id"], now, body),
        }
        try:
            with self._client.stream(
                "POST", self._webhook.url, content=body, headers=headers
            ) as reply:
                if not reply.is_success:
                    raise UserError(f"The receiver answers {reply.status_code}.")
        except httpx2.HTTPError as error:
            raise UserError(f"The receiver cannot be reached ({type(error).__name__}).") from None


def signer(site: Site, webhook: Webhook) -> standardwebhooks.Webhook:
    secret = site.secret(webhook.secret_file).strip()
    if not re.fullmatch(rf"(whsec_)?[A-Za-z0-9+/]{{{SHORTEST_SECRET},}}=*", secret):
        raise UserError("Its secret must be base64. Make one with `openssl rand -base64 32`.")
    return standardwebhooks.Webhook(secret)
