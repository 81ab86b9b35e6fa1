-- PostgreSQL's image runs this with psql, once, on an empty volume.
\getenv password LANEWAY_DATABASE_PASSWORD

-- Laneway needs no superuser, and row-level security binds a role that is none.
CREATE ROLE laneway LOGIN PASSWORD :'password';

-- Search needs a locale that knows the case of letters beyond ASCII.
CREATE DATABASE laneway OWNER laneway
    TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C.UTF-8';
