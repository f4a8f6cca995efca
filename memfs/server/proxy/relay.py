"""One request on its way upstream, and its answer on the way back. Nothing here blocks."""

import asyncio
import logging
from collections.abc import Callable
from urllib.parse import quote

import httpx
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from memfs.errors import MemfsError, ProviderError
from memfs.server.access import access_of
from memfs.server.credentials import Headers
from memfs.server.proxy.binding import unaided
from memfs.server.proxy.exchange import UNAIDED, Exchange, Wishes
from memfs.server.proxy.upstream import Upstream, passed_on
from memfs.server.proxy.workers import Workers
from memfs.wire import sse
from memfs.wire.apis import APIS, Reply
from memfs.wire.messages import Raw

SAVE_SECONDS = 2.0  # for which the end of a reply waits until its turn is on disk
COUNTING = "/v1/messages/count_tokens"
REFRAMED = (b"content-length", b"content-encoding")
# What the upstream serves stands on the dashboard's origin, and must not run there.
INERT = [(b"content-security-policy", b"sandbox")]

log = logging.getLogger("memfs")


class Relay(Response):
    def __init__(self, upstream: Upstream, workers: Workers, request: Request, body: bytes) -> None:
        super().__init__()
        self._upstream, self._workers, self._request, self._given = upstream, workers, request, body
        path = request.scope["path"].rstrip("/")
        self._counting = path == COUNTING
        self._api = APIS.get(path.rpartition("/")[0] if self._counting else path) if request.method == "POST" else None
        self._answer: httpx.Response | None = None
        self._started = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A client that hangs up ends the upstream's work too, which is what stops the bill."""
        self._send = send
        serving, listening = asyncio.ensure_future(self._serve()), asyncio.ensure_future(receive())
        try:
            await asyncio.wait((serving, listening), return_when=asyncio.FIRST_COMPLETED)
        finally:
            serving.cancel()
            listening.cancel()
            await asyncio.wait((serving, listening))
            if self._answer:
                await self._answer.aclose()
        if not serving.cancelled():
            serving.result()

    async def _serve(self) -> None:
        try:
            if self._api:
                wishes = Wishes.of(self._request.headers)
                exchange = self._workers.exchange(access_of(self._request), self._api, wishes)
                await self._remembering(exchange)
            else:
                await self._pass(await self._ask(self._given))
        except httpx.HTTPError as error:
            await self._refuse(self._upstream.failure(error))
        except MemfsError as error:
            await self._refuse(error)

    async def _remembering(self, exchange: Exchange) -> None:
        assert self._api
        body = await self._prepared(exchange)
        if body is None or not exchange.turn or self._counting:
            body = await asyncio.to_thread(unaided, self._given) if body is None else body
            return await self._pass(await self._ask(body))
        self._exchange, self._reply = exchange, self._api.reply(exchange.offers_tool)
        served: Reply | None = self._reply
        try:
            answer = await self._ask(body, read=True)
            if not answer.is_success:
                served = None
                self._close(None)
                await self._pass(answer)
            elif "text/event-stream" in answer.headers.get("content-type", ""):
                await self._stream(answer)
            else:
                await self._whole(answer)
        except MemfsError:
            served = None
            raise
        finally:
            self._close(served)
        return None

    async def _prepared(self, exchange: Exchange) -> bytes | None:
        if self._request.headers.get("content-encoding", "identity") != "identity":
            self._workers.start(exchange.report, UNAIDED, "its body is compressed.")
            return None
        return await self._workers.prepare(access_of(self._request), exchange, self._given, self._counting)

    async def _stream(self, answer: httpx.Response) -> None:
        reply = self._reply
        await self._start(answer, self._own_headers(), *REFRAMED)
        while True:
            ended = False
            async for frame in sse.frames(answer.aiter_bytes()):
                data = sse.data_of(frame)
                shown = data and self._read(reply.event, data)
                if data is None and sse.is_done(frame):
                    reply.end()
                if reply.complete and not reply.continues and not ended:
                    ended = True
                    await self._finish()
                if shown is data and not reply.continues:
                    await self._write(frame)
                elif shown:
                    await self._write(sse.with_data(frame, shown))
            if not reply.continues:
                return await self._write(b"", last=True)
            try:
                answer = await self._next_round()
            except ProviderError as error:
                return await self._break_off(reply.api.error(str(error)))
            if not answer.is_success:
                body = sse.parsed(await answer.aread()) or {}
                fallback = reply.api.error(f"The upstream answered {answer.status_code}.")
                return await self._break_off(body if body.get("error") else fallback)

    async def _whole(self, answer: httpx.Response) -> None:
        while True:
            content = await answer.aread()
            data = sse.parsed(content)
            shown = data and self._read(self._reply.whole, data)
            if not self._reply.continues:
                break
            if not (answer := await self._next_round()).is_success:
                return await self._pass(answer)
        content = content if shown is data else sse.encoded(shown)
        await self._start(answer, [*self._own_headers(), (b"content-length", b"%d" % len(content))], *REFRAMED)
        # A client that has its whole answer can count on the turn being stored.
        await self._write(content[:-1])
        await self._finish()
        return await self._write(content[-1:], last=True)

    def _read(self, read: Callable[[Raw], Raw | None], data: Raw) -> Raw | None:
        try:
            return read(data)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):  # a shape that is new to memfs
            return data

    async def _next_round(self) -> httpx.Response:
        body = await asyncio.shield(self._workers.start(self._exchange.answer, self._reply))
        return await self._ask(body or b"", read=True)

    async def _finish(self) -> None:
        if self._reply.own_calls:
            await asyncio.shield(self._workers.start(self._exchange.answer, self._reply))
        if saving := self._close(self._reply):
            await asyncio.wait([saving], timeout=SAVE_SECONDS)

    def _close(self, reply: Reply | None) -> asyncio.Future[None] | None:
        with self._exchange.guarded("The turn was not captured"):
            if self._exchange.close(reply):
                return self._workers.start(self._exchange.save, saving=True)
        return None

    async def _ask(self, body: bytes, read: bool = False) -> httpx.Response:
        self._answer = await self._upstream.send(self._request, body, read=read)
        return self._answer

    async def _pass(self, answer: httpx.Response) -> None:
        await self._start(answer, [])
        async for chunk in answer.aiter_raw():
            await self._write(chunk)
        await self._write(b"", last=True)

    async def _refuse(self, error: MemfsError) -> None:
        if isinstance(error, ProviderError):
            log.warning("%s", error)
        if self._started:  # the connection is dropped, as the upstream's was, so that no client takes it for the end
            return
        body = sse.encoded((self._api or APIS["/v1/chat/completions"]).error(f"memfs: {error}"))
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        status = 502 if isinstance(error, ProviderError) else 400
        await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._write(body, last=True)

    async def _break_off(self, error: Raw) -> None:
        await self._write(sse.with_data(*self._reply.api.error_event(error)), last=True)

    def _own_headers(self) -> Headers:
        turn = self._exchange.turn
        return [(b"x-memfs-session", quote(turn.session, safe=" /:@").encode())] if turn else []

    async def _start(self, answer: httpx.Response, more: Headers, *dropped: bytes) -> None:
        self._started = True
        headers = [*passed_on(answer.headers.raw, b"date", *dropped), *more, *INERT]  # the server adds its own date
        await self._send({"type": "http.response.start", "status": answer.status_code, "headers": headers})

    async def _write(self, chunk: bytes, last: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": not last})
