import { Chalk } from 'chalk';

type Paint = (text: string) => string;

// Only the terminal's own sixteen colours, which its theme has tuned to its background, light or dark.
const chalk = new Chalk({ level: 1 });
const colour = (paint: Paint): Paint => (process.env.NO_COLOR ? (text) => text : paint);

/** Text styles by role. Under `NO_COLOR` the colours go and the rest stays. */
export const style = {
  accent: colour(chalk.cyan),
  good: colour(chalk.green),
  bad: colour(chalk.red),
  warning: colour(chalk.yellow),
  special: colour(chalk.magenta),
  muted: chalk.dim as Paint,
  strong: chalk.bold as Paint,
  italic: chalk.italic as Paint,
  underlined: chalk.underline as Paint,
  struck: chalk.strikethrough as Paint,
  marked: chalk.inverse as Paint,
};
