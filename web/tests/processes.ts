import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";

export const ROOT = join(import.meta.dirname, "../..");
export const TOKEN = "a-token-for-the-browser-tests";
export const PYTHON = join(ROOT, ".venv/bin/python");

// No test sees the developer's keys, config or library.
const inherited = Object.entries(process.env).filter(([name]) => !/^(OPENAI|BOOKGIST|AWS)_/.test(name));

// Nor does it reach the real keyring, Ollama or LM Studio. This port is ours, and hangs up at once.
const nobody = createServer((socket) => socket.destroy()).unref();
await once(nobody.listen(0, "127.0.0.1"), "listening");
const nowhere = `127.0.0.1:${(nobody.address() as AddressInfo).port}`;
const isolated = {
  OLLAMA_HOST: nowhere,
  LM_STUDIO_HOST: nowhere,
  PYTHON_KEYRING_BACKEND: "file_keyring.Keyring",
  PYTHONPATH: [join(ROOT, "tests/support/backends"), process.env.PYTHONPATH].filter(Boolean).join(delimiter),
};

class Python {
  private readonly child: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  errors = "";

  constructor(args: string[], environment: Record<string, string> = {}) {
    const env = { ...Object.fromEntries(inherited), ...isolated, ...environment };
    const child = spawn(PYTHON, args, { env, detached: true }); // a process group, to be killed as one
    child.stderr.on("data", (text) => {
      this.errors += text;
    });
    this.lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.child = child;
  }

  async read(): Promise<string> {
    const { value, done } = await this.lines.next();
    if (done) throw new Error(`The process ended.\n${this.errors}`);
    return value;
  }

  write(line: string) {
    this.child.stdin?.write(`${line}\n`);
  }

  async kill() {
    const { pid, exitCode, signalCode } = this.child;
    if (!pid || exitCode !== null || signalCode !== null) return;
    process.kill(-pid, "SIGKILL");
    await once(this.child, "close"); // once its children, which share its pipes, are gone too
  }
}

/** See endpoint.py. */
export class Endpoint {
  private readonly python = new Python([join(import.meta.dirname, "endpoint.py")]);
  readonly url = this.python.read();

  /** Returns a digest of each request answered so far. */
  async tell(
    order:
      | `hold ${number}`
      | `fail ${number}`
      | "code"
      | "stall"
      | "refuse"
      | "people"
      | "answer"
      | "release"
      | "report",
  ): Promise<string[]> {
    await this.url;
    this.python.write(order);
    return JSON.parse(await this.python.read());
  }

  kill = () => this.python.kill();
}

/** `bookgist serve`. Started again, it takes the same port. */
export class Server {
  private python?: Python;
  private port = "0";
  flags: string[] = [];
  environment: Record<string, string> = {};

  constructor(readonly home: string) {}

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The file that stands in for the system's keyring. */
  get keyring() {
    return join(this.home, ".test-keyring");
  }

  get log() {
    return this.python?.errors ?? "";
  }

  async start() {
    const args = ["-m", "bookgist", "serve", "--no-browser", "--port", this.port, ...this.flags];
    this.python = new Python(args, {
      BOOKGIST_HOME: this.home,
      BOOKGIST_TOKEN: TOKEN,
      TEST_KEYRING: this.keyring,
      ...this.environment,
    });
    this.port = new URL((await this.python.read()).split(" ")[0] ?? "").port;
    await expect(() => fetch(`${this.url}/healthz`)).toPass();
  }

  kill = async () => this.python?.kill();
}
