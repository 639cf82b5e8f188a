//! The compiler, through its public interface.

mod site;
