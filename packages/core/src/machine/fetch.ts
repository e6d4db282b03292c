/** The options of `context.fetch`. */
export interface FetchOptions {
  /** The `Accept` header. */
  accept?: string;
  /** The largest body, after decompression. The default is 10 MB. */
  maxBytes?: number;
  /** For all redirects together, without the time that the user takes to answer. The default is 30 s. */
  timeoutMs?: number;
}

/** A response whose whole body has been read. */
export interface FetchResponse {
  /** The URL that answered, after any redirects. */
  url: string;
  status: number;
  /** The `Content-Type` header as it was sent, or an empty string. */
  contentType: string;
  /** Decompressed. */
  body: Uint8Array;
}

/**
 * Makes a GET request, with no cookies or credentials. Each redirect is judged like the first URL, and so is the
 * address that a name resolves to. `http` becomes `https`, unless the URL has a port, or its host is local or named by
 * a rule. Every status is returned; any other failure is a ToolError.
 */
export type Fetch = (url: string, options?: FetchOptions) => Promise<FetchResponse>;
