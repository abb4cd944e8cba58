//! The LMP server for the Model Context Protocol.
