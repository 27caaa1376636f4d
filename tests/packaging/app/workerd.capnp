using Workerd = import "/workerd/workerd.capnp";

# The tests put in the name that wrangler gave the module.
const config :Workerd.Config = (
  services = [(name = "main", worker = (
    modules = [
      (name = "worker.js", esModule = embed "worker.js"),
      (name = "WASM", wasm = embed "WASM"),
    ],
    compatibilityDate = "DATE",
  ))],
  sockets = [(name = "http", address = "127.0.0.1:PORT", http = (), service = "main")],
);
