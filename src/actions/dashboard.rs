//! The figures on a product's dashboard.
