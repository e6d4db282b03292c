/** Who changed what, as the runtime's checkpoints recorded it. Without checkpoints, nothing is known. */
export interface Changes {
  /** The files that this call has created, changed or removed so far. Paths in the workspace are relative to it. */
  byThisCall(): Promise<string[]>;
}
