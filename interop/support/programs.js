// Runs the command-line programs that package.json pins.

import { execFile } from "node:child_process";
import { resolve } from "node:path";

/**
 * Runs a program to its end, whatever its exit status.
 * @param {string} name
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env] Variables to add to its environment.
 * @returns {Promise<{ status: number | null, stdout: string, stderr: string }>}
 */
export function runProgram(name, args, env = {}) {
  const script = resolve(import.meta.dirname, "../node_modules/.bin", name);
  const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  return new Promise((done) => {
    const child = execFile(process.execPath, [script, ...args], options, (_, stdout, stderr) =>
      done({ status: child.exitCode, stdout, stderr }),
    );
  });
}
