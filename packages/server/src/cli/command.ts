import { Command, CommanderError, InvalidArgumentError } from "commander";
import { type AllocOptions, alloc } from "./alloc.js";
import { EXIT, runProgram } from "./program.js";

/**
 * Runs the `lk` command with these arguments and gives its exit code. It acts as the whole program:
 * it prints, reports failures instead of throwing them, and handles SIGINT and SIGTERM meanwhile.
 */
export function runCommand(args: readonly string[]): Promise<number> {
  return runProgram(async (signal) => {
    let exitCode = 0;
    const program = new Command("lk")
      .description("An actor runtime for work that must run on exactly one replica.")
      .showHelpAfterError("(add --help for usage)")
      .exitOverride();
    program
      .command("alloc")
      .description("allocate the subnets, addresses and ports of a Compose or stack file")
      .argument("<file>", "the Compose or stack file")
      .option(
        "--stack <name>",
        'the name of the stack (default: the file\'s name key, or "default")',
      )
      .option("--store <url>", "where allocations are kept, like sqlite:lk.db", "memory:")
      .option("--nodes <count>", "how many tasks a global service has", positiveInteger, 1)
      .option("--profile <name>", "also allocate this profile's services; repeatable", collect)
      .option("--ingress", "attach services with ingress ports to the shared ingress network")
      .option("--timeout <seconds>", "how long to wait for the result", positiveInteger, 300)
      .option("--json", "print JSON instead of tables")
      .addHelpText(
        "after",
        "\nExit codes: 0 all allocated, 1 something pending, 2 bad input, 3 failed.",
      )
      .action(async (file: string, options: AllocOptions) => {
        exitCode = await alloc(file, options, signal);
      });
    try {
      await program.parseAsync(args, { from: "user" });
      return exitCode;
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      return error.exitCode === 0 ? 0 : EXIT.badInput;
    }
  });
}

function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
