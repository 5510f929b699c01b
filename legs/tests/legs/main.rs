//! Runs the `legs` binary as a user would, on throwaway projects.

mod body;
mod cargo;
mod chance;
mod copy;
mod identity;
mod junit;
mod languages;
mod larger;
mod limits;
mod loading;
mod plain;
mod project;
mod released;
mod revert;
mod scope;
mod selection;
mod signals;
mod tools;
mod verdicts;
mod walkthrough;
