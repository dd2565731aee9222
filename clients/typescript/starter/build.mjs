// Bundles the bot and all that it imports into one file, which needs only Node to run.
import { build } from "esbuild";

await build({
  entryPoints: ["src/main.ts"],
  outfile: "dist/bot.mjs",
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  // So that an exception names the line that you wrote.
  sourcemap: "inline",
  sourcesContent: false,
  // gRPC is CommonJS, and requires Node's own modules.
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
}).catch(() => process.exit(1)); // esbuild has said why
