import { Chalk } from 'chalk';

type Paint = (text: string) => string;

// Red, green and magenta come from the terminal's theme. Yellow and cyan are hard to read on white in many themes, so
// those roles use mid tones from the 256-colour table.
const chalk = new Chalk({ level: 2 });
const colour = (paint: Paint): Paint => (process.env.NO_COLOR ? (text) => text : paint);

/** Text styles by role. `NO_COLOR` turns off the colours, but not bold, italic and the like. */
export const style = {
  accent: colour(chalk.ansi256(32)),
  good: colour(chalk.green),
  bad: colour(chalk.red),
  warning: colour(chalk.ansi256(166)),
  special: colour(chalk.magenta),
  muted: chalk.dim as Paint,
  strong: chalk.bold as Paint,
  italic: chalk.italic as Paint,
  underlined: chalk.underline as Paint,
  struck: chalk.strikethrough as Paint,
  marked: chalk.inverse as Paint,
};
