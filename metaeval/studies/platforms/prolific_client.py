"""Requests to Prolific's API. Only reading is ever tried again."""

import re
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from msgspec import Struct

from metaeval.errors import InputError
from metaeval.studies.models import ProlificStudy

Reply = TypeVar("Reply")

ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
PAGE_SIZE = 200
MAX_PAGES = 1000
SECONDS = 20
HURRIED_SECONDS = 3  # a rater waits, and holds one of the server's few threads


class ProlificError(InputError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def was_refused(self) -> bool:
        """Otherwise nothing tells whether Prolific carried the request out."""
        return self.status is not None and 400 <= self.status < 500


class RemoteSubmission(Struct):
    """Prolific also sends the participant's IP address, which this leaves unread."""

    id: str
    status: str
    participant_id: str | None = None  # in a list
    participant: str | None = None  # alone
    study_id: str | None = None
    parent_study_id: str | None = None

    def __post_init__(self) -> None:
        self.status = re.sub("[_-]", " ", self.status).upper()[:40]

    @property
    def folded_id(self) -> str:
        return (self.participant_id or self.participant or "").casefold()


class Listing(Struct):
    results: list[RemoteSubmission]


class RemoteStudy(Struct):
    id: str
    status: str = ""
    total_available_places: float = 0
    reward: float | None = None  # in cents
    external_study_url: str | None = None
    completion_codes: list[dict[str, Any]] = []


class Client:
    def __init__(self, twin: ProlificStudy, *, token: str = "", hurried: bool = False) -> None:
        self.remote_id, self.hurried = twin.remote_id, hurried
        try:
            self._token = token or twin.study.token_path.read_text()
        except FileNotFoundError as error:
            raise ProlificError("The study's Prolific token is missing. Connect again.") from error

    def study(self) -> RemoteStudy:
        return self._request("GET", f"studies/{self.remote_id}/", RemoteStudy)

    def create_study(self, fields: dict[str, Any]) -> RemoteStudy:
        return self._request("POST", "studies/", RemoteStudy, json=fields)

    def transition(self, action: str) -> None:
        self._request("POST", f"studies/{self.remote_id}/transition/", json={"action": action})

    def set_places(self, places: int) -> None:
        self._request(
            "PATCH", f"studies/{self.remote_id}/", json={"total_available_places": places}
        )

    def approve(self, submissions: list[str]) -> None:
        self._request("POST", "submissions/bulk-approve/", json={"submission_ids": submissions})

    def submissions(self) -> list[RemoteSubmission]:
        found: dict[str, RemoteSubmission] = {}
        path, offset = f"studies/{self.remote_id}/submissions/", 0
        for _ in range(MAX_PAGES):
            paging = {"limit": PAGE_SIZE, "offset": offset}
            page = self._request("GET", path, Listing, params=paging).results
            # A short page need not be the last, and a server may pay no heed to the offset.
            if all(submission.id in found for submission in page):
                return list(found.values())
            found |= {submission.id: submission for submission in page}
            offset += len(page)
        raise ProlificError(f"Prolific's list of submissions did not end in {MAX_PAGES} pages.")

    def find_submission(self, participant: str, submission: str) -> RemoteSubmission | None:
        """None unless it is this participant's, in this study."""
        if not ID.fullmatch(submission):
            return None
        try:
            found = self._request("GET", f"submissions/{submission}/", RemoteSubmission)
        except ProlificError as error:
            if error.status in (400, 404):
                return None
            raise
        in_study = self.remote_id in (found.study_id, found.parent_study_id)
        return found if in_study and found.folded_id == participant.casefold() else None

    def _request(
        self, method: str, path: str, shape: type[Reply] | None = None, **data: Any
    ) -> Any:
        response = self._send(
            method, f"{settings.PROLIFIC_API_URL.rstrip('/')}/api/v1/{path}", data
        )
        if not 200 <= response.status_code < 300:
            said = " ".join(response.text.replace(self._token, "[token]").split())[:300]
            cause = {401: "It does not accept the token.", 429: "It limits the rate of requests."}
            message = (
                f"Prolific answered {response.status_code}. {cause.get(response.status_code, said)}"
            )
            raise ProlificError(message.replace("\0", ""), response.status_code)
        with suppress(msgspec.DecodeError):
            return shape and msgspec.json.decode(response.content, type=shape)
        raise ProlificError("Prolific's reply is not in the form that its API describes.")

    def _send(self, method: str, url: str, data: dict[str, Any]) -> Any:
        import requests  # here, as it slows the start of every command
        from requests.adapters import HTTPAdapter, Retry

        def sign(request: Any) -> Any:  # as `auth`, which no .netrc file overrides
            request.headers["Authorization"] = f"Token {self._token}"
            return request

        patience = Retry(
            total=4,
            backoff_factor=0.5,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
            retry_after_max=60,
        )
        retries = patience if method == "GET" and not self.hurried else 0
        seconds = HURRIED_SECONDS if self.hurried else SECONDS
        with requests.Session() as session:
            session.mount(url, HTTPAdapter(max_retries=retries))
            try:
                return session.request(
                    method, url, auth=sign, timeout=seconds, allow_redirects=False, **data
                )
            except requests.RequestException as error:
                raise ProlificError(f"Prolific did not answer ({type(error).__name__}).") from None
