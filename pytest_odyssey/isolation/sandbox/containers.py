"""`--odyssey-sandbox docker`: a container for each job, from any engine that serves Docker's API."""

import contextlib
import hashlib
import io
import os
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import docker
from docker.errors import BuildError, DockerException, ImageNotFound
from docker.types import LogConfig
from docker.utils.socket import frames_iter

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.locks import one_at_a_time
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.resources import cache_folder, shipped
from pytest_odyssey.isolation.sandbox.job import USER, Running, SandboxCommand, SandboxFailed

LABEL = "pytest-odyssey"
_ABANDONED_SECONDS = 600
_FAULTS = (DockerException, OSError)  # the errors of requests are OSErrors


class Containers:
    """`image` is by default our own. `online` joins the machine's network. `shared` is files, by the path inside."""

    def __init__(self, image: str | None, *, online: bool = False, shared: Mapping[str, Path] | None = None) -> None:
        self._network = "host" if online else "none"
        self._binds = [f"{source}:{inside}:rw,z" for inside, source in (shared or {}).items()]
        try:
            self._client = docker.from_env()
            self._remove_abandoned()
        except _FAULTS as error:
            where = os.environ.get("DOCKER_HOST") or "its usual socket"
            raise OdysseyError(
                f"no Docker engine answers at {where} ({_cause(error)}): start Docker or Podman, or set DOCKER_HOST"
            ) from None
        self.image = self._pulled(image) if image else self._built()

    @contextlib.contextmanager
    def start(self, words: Sequence[str], job: SandboxCommand) -> Iterator[Running]:
        api = self._client.api
        with contextlib.ExitStack() as tidy:
            try:
                running = _Container(api, self._create(words, job))
                tidy.callback(running.close)
                running.start()
            except _FAULTS as error:
                raise SandboxFailed(_cause(error)) from None
            yield running

    def _create(self, words: Sequence[str], job: SandboxCommand) -> str:
        api, limits = self._client.api, job.limits
        scratch = f"rw,exec,nosuid,nodev,mode=1777,size={limits.folder_bytes}"
        settings = api.create_host_config(
            auto_remove=True,
            binds=self._binds,
            cap_drop=["ALL"],
            init=False,
            log_config=LogConfig(type="none"),
            mem_limit=limits.memory_bytes,
            memswap_limit=limits.memory_bytes,
            network_mode=self._network,
            pids_limit=limits.processes,
            read_only=True,
            security_opt=["no-new-privileges"],
            tmpfs={job.folder: scratch, "/tmp": scratch},
        )
        created = api.create_container(
            self.image,
            entrypoint=list(words[:1]),
            command=list(words[1:]),
            environment=dict(job.variables),
            host_config=settings,
            labels={LABEL: ""},
            stdin_open=True,  # and closed when we go, however we go, which ends the supervisor
            use_config_proxy=False,
            user=f"{USER}:{USER}",
            working_dir="/",
        )
        return str(created["Id"])

    def _remove_abandoned(self) -> None:
        """A run that was killed between creating a container and starting it leaves one that never ran."""
        for each in self._client.api.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if time.time() - each["Created"] > _ABANDONED_SECONDS:
                with contextlib.suppress(*_FAULTS):
                    self._client.api.remove_container(each["Id"], v=True)

    def _pulled(self, image: str) -> str:
        try:
            if not self._has(image):
                self._client.images.pull(image)
        except _FAULTS as error:
            raise OdysseyError(f"the engine has no image {image}, and cannot pull it: {_cause(error)}") from None
        return image

    def _built(self) -> str:
        """Named after the Dockerfile's content, so that a new one is built when that changes."""
        path = shipped("fixtures") / "sandbox" / "Dockerfile"
        recipe = path.read_text(encoding="utf-8").encode()
        image = f"pytest-odyssey-sandbox:{hashlib.sha256(recipe).hexdigest()[:12]}"
        try:
            with one_at_a_time(cache_folder() / "sandbox-image.lock"):
                if not self._has(image):
                    self._client.images.build(fileobj=io.BytesIO(recipe), tag=image, rm=True, forcerm=True)
        except _FAULTS as error:
            raise OdysseyError(
                f"the sandbox's image could not be built: {_cause(error)}\n"
                f"To see why, or change its base: docker build --tag {image} [--build-arg BASE=IMAGE] {path.parent}"
            ) from None
        return image

    def _has(self, image: str) -> bool:
        try:
            return bool(self._client.images.get(image))
        except ImageNotFound:
            return False


def _cause(error: BaseException) -> str:
    """The engine's own words, or the system's, without the SDK's layers around them."""
    said = error.msg if isinstance(error, BuildError) else getattr(error, "explanation", None)
    while not said and (deeper := error.__cause__ or error.__context__):
        error = deeper
    return shorten(" ".join(str(said or getattr(error, "strerror", None) or error).split()), 400)


class _Container:
    def __init__(self, api: docker.APIClient, name: str) -> None:
        self._api, self._name = api, name
        self._attached: Any = None

    def start(self) -> None:
        """Attached first, so that it never runs without its lifeline."""
        self._attached = self._api.attach_socket(self._name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        self._socket = getattr(self._attached, "_sock", self._attached)
        self._api.start(self._name)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        with contextlib.suppress(OSError):
            yield from frames_iter(self._attached, tty=False)  # type: ignore[no-untyped-call]

    def is_over_memory(self) -> bool:
        return False

    def kill(self) -> None:
        if self._attached:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(*_FAULTS):  # the engine may be removing it already
            self._api.kill(self._name)
        with contextlib.suppress(*_FAULTS):
            self._api.remove_container(self._name, v=True, force=True)
        if self._attached:
            self._attached._response.close()
            self._socket.close()
