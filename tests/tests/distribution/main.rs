//! Shipping a Mind by CID: with a real Kubo, with gateways that lie, and with a stand-in for Pinata.
//! Every server here is started by the test, on loopback.

mod gateways;
mod installing;
mod kubo;
mod packages;
mod pinata;

use lmp_tests::server;
