import pytest
from lsp_client import Client


@pytest.fixture
def start_server(executable, tmp_path):
    """Starts servers that are not yet initialized, and ends them after the test."""
    clients = []

    def start():
        clients.append(Client([executable, "lsp"], tmp_path))
        return clients[-1]

    yield start
    for client in clients:
        assert client.close() in (0, 1), "the server crashed"


@pytest.fixture
def client(start_server):
    return start_server().initialize()
