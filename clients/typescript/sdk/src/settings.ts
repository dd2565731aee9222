/** Reads from the environment where the arena is, and who the bot is. */

import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { type ChannelCredentials, credentials } from "@grpc/grpc-js";

/** Ends the run with a sentence for the author, and no stack. */
export class CannotPlay extends Error {}

export interface Settings {
  /** As the author wrote it. */
  readonly server: string;
  /** As gRPC wants it. */
  readonly target: string;
  readonly credentials: ChannelCredentials;
  /** The name to ask for over TLS, if not the host's. */
  readonly serverName?: string;
  /** A proxy named in the environment would otherwise capture loopback too. */
  readonly mayUseProxy: boolean;
  readonly token: string;
  readonly ladder: string;
  readonly version: string;
}

const ADDRESS = /^(grpcs:\/\/)?(\[[\da-f:.]+\]|[^\s:/@?#[\]]+):(\d+)\/?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[[0:]+:0*1\])$/i;

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const token = env.EUCHRE_TOKEN?.trim();
  if (!token) {
    throw new CannotPlay(
      "EUCHRE_TOKEN is not set. Start this bot with `euchre connect` or `euchre match`.",
    );
  }
  if (!/^[ -~]+$/.test(token)) {
    throw new CannotPlay("EUCHRE_TOKEN has characters that no token has. Copy it again.");
  }
  const server = env.EUCHRE_SERVER?.trim() || "127.0.0.1:50051";
  const bot = { server, token, ladder: env.EUCHRE_LADDER ?? "", version: env.EUCHRE_VERSION ?? "" };
  if (/^unix:./.test(server)) {
    return {
      ...bot,
      target: server,
      credentials: credentials.createInsecure(),
      mayUseProxy: false,
    };
  }
  const [, secure, host, port] = ADDRESS.exec(server) ?? [];
  if (!host || Number(port) < 1 || Number(port) > 65_535) {
    throw new CannotPlay(
      `${JSON.stringify(server)} is not an arena's address: ` +
        "write host:port, grpcs://host:port or unix:path",
    );
  }
  return {
    ...bot,
    target: `dns:${host}:${port}`,
    ...(secure ? tls(host, env.EUCHRE_CA) : { credentials: credentials.createInsecure() }),
    mayUseProxy: !LOOPBACK.test(host),
  };
}

function tls(host: string, ca: string | undefined): Pick<Settings, "credentials" | "serverName"> {
  const address = host.replace(/^\[|\]$/g, "");
  if (!isIP(address)) return { credentials: credentials.createSsl(trusted(ca)) };
  // gRPC would send the IP address as the server's name, which TLS forbids and Node warns of.
  // So it gets a name that no one has, and the certificate is held to the address.
  return {
    serverName: "arena.invalid",
    credentials: credentials.createSsl(trusted(ca), null, null, {
      checkServerIdentity: (_, certificate) => checkServerIdentity(address, certificate),
    }),
  };
}

function trusted(path: string | undefined): Buffer | undefined {
  if (!path) return undefined;
  let pem: Buffer;
  try {
    pem = readFileSync(path);
  } catch (error) {
    throw new CannotPlay(`Cannot read EUCHRE_CA, ${path}: ${(error as Error).message}`);
  }
  try {
    new X509Certificate(pem);
  } catch {
    throw new CannotPlay(`EUCHRE_CA, ${path}, holds no PEM certificate.`);
  }
  return pem;
}
