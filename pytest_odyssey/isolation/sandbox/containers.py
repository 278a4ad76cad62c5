"""`--odyssey-sandbox docker` runs each command in a new container, on any engine that serves Docker's API."""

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
from pytest_odyssey.isolation.sandbox.job import USER, RunningSandbox, SandboxCommand, SandboxFailed

LABEL = "pytest-odyssey"
_ABANDONED_SECONDS = 600
_TAG_LENGTH = 12
_MAX_CAUSE_CHARACTERS = 400
_ENGINE_ERRORS = (DockerException, OSError)  # the SDK lets the errors of `requests` through, which are OSErrors


class Containers:
    """This `Sandbox` starts a container of one image for each command. Without an image, it builds our own.

    With `online`, a container joins the machine's network. `shared` has files to mount, by their path inside.
    """

    def __init__(self, image: str | None, *, online: bool = False, shared: Mapping[str, Path] | None = None) -> None:
        self._network = "host" if online else "none"
        self._binds = [f"{source}:{inside}:rw,z" for inside, source in (shared or {}).items()]
        try:
            self._client = docker.from_env()
            self._remove_abandoned()
        except _ENGINE_ERRORS as error:
            address = os.environ.get("DOCKER_HOST") or "its usual socket"
            raise OdysseyError(
                f"no Docker engine answers at {address} ({_cause(error)}): start Docker or Podman, or set DOCKER_HOST"
            ) from None
        if image:
            self._pull_if_missing(image)
        self.image = image or self._build_own_image()

    @contextlib.contextmanager
    def start(self, argv: Sequence[str], command: SandboxCommand) -> Iterator[RunningSandbox]:
        with contextlib.ExitStack() as cleanup:
            try:
                running = _RunningContainer(self._client.api, self._create(argv, command))
                cleanup.callback(running.close)
                running.start()
            except _ENGINE_ERRORS as error:
                raise SandboxFailed(_cause(error)) from None
            yield running

    def _create(self, argv: Sequence[str], command: SandboxCommand) -> str:
        """Create a container without starting it, and return its id."""
        limits = command.limits
        tmpfs_options = f"rw,exec,nosuid,nodev,mode=1777,size={limits.folder_bytes}"
        host_config = self._client.api.create_host_config(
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
            tmpfs={command.folder: tmpfs_options, "/tmp": tmpfs_options},
        )
        program, *arguments = argv
        container = self._client.api.create_container(
            self.image,
            entrypoint=[program],
            command=arguments,
            environment=dict(command.variables),
            host_config=host_config,
            labels={LABEL: ""},
            stdin_open=True,  # stdin closes however we exit, which ends process 1 (supervisor.sh) and the container
            use_config_proxy=False,
            user=f"{USER}:{USER}",
            working_dir="/",
        )
        return str(container["Id"])

    def _remove_abandoned(self) -> None:
        """Remove the containers of any run that was killed between creating one and starting it."""
        never_started = self._client.api.containers(all=True, filters={"label": LABEL, "status": "created"})
        for container in never_started:
            if time.time() - container["Created"] > _ABANDONED_SECONDS:
                with contextlib.suppress(*_ENGINE_ERRORS):
                    self._client.api.remove_container(container["Id"], v=True)

    def _pull_if_missing(self, image: str) -> None:
        try:
            if not self._has_image(image):
                self._client.images.pull(image)
        except _ENGINE_ERRORS as error:
            raise OdysseyError(f"the engine has no image {image}, and cannot pull it: {_cause(error)}") from None

    def _build_own_image(self) -> str:
        """Build our image unless the engine has it, and return its name, which changes with the Dockerfile."""
        path = shipped("fixtures") / "sandbox" / "Dockerfile"
        dockerfile = path.read_text(encoding="utf-8").encode()  # read as text, so that line endings do not count
        tag = hashlib.sha256(dockerfile).hexdigest()[:_TAG_LENGTH]
        image = f"pytest-odyssey-sandbox:{tag}"
        try:
            with one_at_a_time(cache_folder() / "sandbox-image.lock"):
                if not self._has_image(image):
                    self._client.images.build(fileobj=io.BytesIO(dockerfile), tag=image, rm=True, forcerm=True)
        except _ENGINE_ERRORS as error:
            raise OdysseyError(
                f"the sandbox's image could not be built: {_cause(error)}\n"
                f"To see why, or change its base: docker build --tag {image} [--build-arg BASE=IMAGE] {path.parent}"
            ) from None
        return image

    def _has_image(self, image: str) -> bool:
        try:
            self._client.images.get(image)
        except ImageNotFound:
            return False
        return True


def _cause(error: BaseException) -> str:
    """Return the engine's own message, or else the system's, without the SDK's layers around it."""
    message = error.msg if isinstance(error, BuildError) else getattr(error, "explanation", None)
    if not message:
        while wrapped := error.__cause__ or error.__context__:
            error = wrapped
        message = getattr(error, "strerror", None) or error
    on_one_line = " ".join(str(message).split())
    return shorten(on_one_line, _MAX_CAUSE_CHARACTERS)


class _RunningContainer:
    # The SDK has no public way to write to an attached container, or to close the connection. Hence `_sock` and
    # `_response` below.

    def __init__(self, api: docker.APIClient, container_id: str) -> None:
        self._api = api
        self._id = container_id
        self._attachment: Any = None

    def start(self) -> None:
        # Attach first, so that the container never runs without the input whose end tells it that we have gone.
        self._attachment = self._api.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        self._socket = getattr(self._attachment, "_sock", self._attachment)
        self._api.start(self._id)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        with contextlib.suppress(OSError):
            yield from frames_iter(self._attachment, tty=False)  # type: ignore[no-untyped-call]

    def is_over_memory(self) -> bool:
        return False  # the kernel enforces the container's limit

    def kill(self) -> None:
        if self._attachment:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill()
        # The engine may be removing the container already.
        with contextlib.suppress(*_ENGINE_ERRORS):
            self._api.kill(self._id)
        with contextlib.suppress(*_ENGINE_ERRORS):
            self._api.remove_container(self._id, v=True, force=True)
        if self._attachment:
            self._attachment._response.close()
            self._socket.close()
